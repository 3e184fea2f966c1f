#include "cli/summary_job.h"

#include <fmt/core.h>
#include <boost/algorithm/string/replace.hpp>

#include "cli/help.h"
#include "pipeline/io/pager.h"
#include "pipeline/recording/switch_sources.h"
#include "pipeline/views/report/summary_text.h"

namespace pipex::cli {
namespace {

using pipeline::SwitchSources;
using pipeline::Weighing;

std::string shell_word(std::string_view text) {
  const auto is_plain = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
           std::string_view("_./:=,-").find(c) != std::string_view::npos;
  };
  if (std::ranges::all_of(text, is_plain)) return std::string(text);
  return '\'' + boost::replace_all_copy(std::string(text), "'", "'\\''") + '\'';
}

class SummaryJob {
 public:
  SummaryJob(Job& job, const SummaryOptions& options)
      : job_(job), options_(options), events_(options.event) {}

  stages::Plan plan_for(const Source& source, bool is_alone) {
    if (source.recording != nullptr) events_.check(*source.recording);
    stages::Plan plan = job_.plan(stages::Plan::Tracking::for_samples);
    if (plan.weighing == Weighing::periods && options_.event.empty())
      plan.weighing = usual_weighing(source);
    weighing_ = plan.weighing;
    has_wakers_ = is_alone && source.recording != nullptr && weighs_waits(weighing_) &&
                  SwitchSources(*source.recording).has(SwitchSources::Role::wake_up);
    can_annotate_ = is_alone && source.holds(Source::Holds::addresses) &&
                    weighing_ == Weighing::periods && !plan.reshaping.any() &&
                    plan.selection.labels.empty() && plan.selection.symbol_part.empty();
    if (weighs_waits(weighing_) || source.recording == nullptr) plan.select_waits_by_user_code();
    const auto summarize = [this, is_alone](const pipeline::Profile& profile,
                                            const pipeline::Timeline& timeline, u64) {
      events_.check(profile);
      events_.choose(job_.messages, profile);
      summary_.emplace(profile, timeline.bins, events_);
      if (!is_alone) summary_->elapsed_ns = 0;  // Each has its own clock.
    };
    plan.profiling = {
        .contents = {.details = pipeline::Summary::kDetails, .keeps_time_bins = is_alone},
        .deliver = summarize};
    return plan;
  }

  void print(pipeline::Output& output) {
    if (!summary_) return;
    const std::vector<std::string> hints = job_.hints().warnings();
    for (const std::string& hint : hints) job_.messages.warn(hint);
    job_.messages.say_gathered();
    constexpr std::size_t kUsualColumns = 80;
    pipeline::SummaryLayout layout{.columns = terminal_columns(kUsualColumns),
                                   .colour = pipeline::may_use_colour(),
                                   .next_steps = next_steps(),
                                   .is_reshaped = job_.options.reshaping.any()};
    constexpr std::string_view kWarning = "warning: ";
    for (const std::string& message : job_.messages.take_held())
      layout.warnings.push_back(
          message.substr(message.starts_with(kWarning) ? kWarning.size() : 0));
    // Where a flag has left nothing to show, the other warnings would only hide the cause.
    if (summary_->by_self.empty() && !hints.empty()) layout.warnings = hints;
    output.write(pipeline::summary_text(*summary_, layout));
    output.drain();
  }

 private:
  // The first input decides.
  Weighing usual_weighing(const Source& source) {
    const Weighing own = source.recording != nullptr
                             ? SwitchSources(*source.recording).usual_weighing()
                             : Weighing::periods;
    if (first_input_.empty()) {
      first_input_ = source.name;
      return own;
    }
    if (weighs_waits(weighing_) && source.recording != nullptr && own == Weighing::periods)
      throw std::runtime_error(fmt::format(
          "{} has the time spent waiting, and {} does not; to merge them, choose an event with -e",
          first_input_, source.name));
    return weighing_;
  }

  std::vector<std::pair<std::string, std::string>> next_steps() const {
    // A pipe cannot be read again.
    const bool is_piped = options_.paths.empty() ? pipeline::Input::is_on_standard_input()
                                                 : contains(options_.paths, "-");
    if (summary_->by_self.empty() || is_piped) return {};
    std::string flags =
        weighing_ == Weighing::periods ? "" : fmt::format(" --{}", name_of(weighing_));
    for (const std::string& word : options_.flags) flags += ' ' + shell_word(word);
    if (!options_.event.empty()) flags += " -e " + shell_word(options_.event);
    for (const std::string& path : options_.paths)
      flags += (options_.paths.size() == 1 ? " -i " : " ") + shell_word(path);
    std::vector<std::pair<std::string, std::string>> steps;
    if (job_.options.selection.symbol_part.empty())
      steps.emplace_back(fmt::format("pipex export{} -o profile.html", flags), "a flame graph");
    const auto own = std::ranges::find_if(summary_->by_self, &pipeline::Summary::Function::is_own);
    if (own != summary_->by_self.end() && can_annotate_)
      steps.emplace_back(fmt::format("pipex annotate{} --no-asm {}", flags, shell_word(own->name)),
                         "its hot lines");
    if (!summary_->spikes.empty())
      steps.emplace_back(fmt::format("pipex report{} --spikes", flags), "when it was slow");
    if (has_wakers_)
      steps.emplace_back(fmt::format("pipex report{} --longest 10", flags), "who ended the waits");
    steps.emplace_back(fmt::format("pipex report{} --stdio", flags), "perf's full report");
    return steps;
  }

  Job& job_;
  const SummaryOptions& options_;
  pipeline::EventChoice events_;
  std::optional<pipeline::Summary> summary_;
  std::string first_input_;
  Weighing weighing_ = Weighing::periods;
  bool can_annotate_ = false, has_wakers_ = false;
};

}  // namespace

void print_summary(Job& job, Inputs& inputs, const SummaryOptions& options,
                   pipeline::Output& output) {
  // Warnings belong on the screen. They are printed as usual if there is none.
  if (!job.options.verbose) job.messages.hold();
  const std::shared_ptr<void> releases(nullptr, [&job](void*) { job.messages.release(); });
  SummaryJob summary(job, options);
  read_merged(job, inputs,
              [&](const Source& source) { return summary.plan_for(source, inputs.size() == 1); });
  summary.print(output);
}

}  // namespace pipex::cli
