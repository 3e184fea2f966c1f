#include <fmt/format.h>

#include "cli/command.h"
#include "cli/run_gatherer.h"
#include "cli/values.h"
#include "pipeline/views/diff/comparison_picture.h"
#include "pipeline/views/diff/comparison_text.h"
#include "pipeline/views/diff/comparison_words.h"

namespace pipex::cli {
namespace {

// Reports the verdict to the job, for its messages and exit code. The output has the verdict too.
void tell_outcome(const pipeline::Comparison& comparison, Job& job) {
  using pipeline::Caveat;
  const pipeline::ComparisonWords words(comparison,
                                        [](std::string_view name) { return std::string(name); });
  for (const auto* function : comparison.failed_functions())
    job.fail_gate(fmt::format("{}: {} (--fail-above {})", function->name, words.change(*function),
                              comparison.rules.most_points.value_or(0)));
  if (comparison.total.fails)
    job.fail_gate(fmt::format("the total rose by {:.2f}% (--fail-total-above {})",
                              comparison.total.change_percent,
                              comparison.rules.most_total_percent.value_or(0)));
  if (comparison.verdict == pipeline::Comparison::Verdict::inconclusive)
    job.messages.warn(fmt::format("inconclusive: {}", fmt::join(words.reasons(), " ")));
  for (const Caveat& caveat : comparison.caveats) {
    if (caveat.prevents_verdict && caveat.kind != Caveat::Kind::damaged_run)
      job.withhold_verdict(words.caveat(caveat));
  }
}

class Diff final : public Command {
 public:
  Diff() {
    flags.add_operands(
        "[BASE NEW...]",
        "recordings or other tools' profiles, or - (default: perf.data.old perf.data)", operands_);
    add_paths("base", "the runs before the change", base_paths_);
    add_paths("new", "the runs after it", new_paths_);
    flags.add_value(0, "format", "NAME", "text (default), markdown, json, flamegraph or html",
                    [this](const std::string& value) {
                      parse_choice(value, {"text", "markdown", "json", "flamegraph", "html"});
                      format_ = value;
                    });
    flags.add_value(
        'o', "output", "FILE",
        "where to write (default: standard output); .md, .json, .svg and .html pick the format",
        output_);
    {
      const Flags::Group group(flags, "Regression gate");
      flags.add_value(0, "fail-above", "POINTS",
                      "exit 1 if a function grows by more than this percentage of the base's "
                      "total, beyond noise",
                      parsed_into(rules_.most_points, parse_percent));
      flags.add_value(0, "fail-total-above", "PCT",
                      "exit 1 if the total rises by more than this percentage, beyond noise",
                      parsed_into(rules_.most_total_percent, parse_percent));
      flags.add_switch(
          0, "by-share",
          "compare each function's share of its run, for runs that do different amounts of work",
          rules_.by_share);
      flags.add_negatable(0, "children",
                          "compare each function's total time, including its callees",
                          "gate only each function's self time", children_);
    }
    {
      const Flags::Group group(flags, "What is shown");
      flags.add_value(0, "top", "N",
                      "rows in the Markdown table (default: up to 20, and none if the gate passes)",
                      parsed_into(most_rows_, parse_count));
    }
    flags.add_value('e', "event", "NAME",
                    "the event to compare (default: the first that has samples in BASE)", event_);
    {
      const Flags::Group group(flags, "What is shown");
      flags.add_value(0, "percent-limit", "PCT",
                      "leave out functions below this percentage both before and after",
                      parsed_into(least_percent_, parse_percent));
      add_presentation_flags(flags, presentation_);
    }
    add_profile_flags(flags, options);
  }

  void execute(Job& job) override {
    check_event_choice(options, event_);
    choose_paths();
    rules_.shown_scope = children_.value_or(false) ? pipeline::kWithCallees : pipeline::kSelf;
    rules_.gates_only_shown_scope = children_.has_value();
    if (format_.empty())
      format_ = output_.ends_with(".md")                                  ? "markdown"
                : output_.ends_with(".json")                              ? "json"
                : output_.ends_with(".svg")                               ? "flamegraph"
                : output_.ends_with(".html") || output_.ends_with(".htm") ? "html"
                                                                          : "text";
    check_presentation(presentation_, is_drawn());
    if (most_rows_ && format_ != "markdown")
      job.messages.warn("--top is ignored; it applies only to --format markdown");
    std::vector<std::string> all_paths = base_paths_;
    all_paths.insert(all_paths.end(), new_paths_.begin(), new_paths_.end());
    Inputs inputs(all_paths);
    if (inputs.is_at(output_))
      throw std::runtime_error(output_ + " is an input, so it cannot also be the output");
    pipeline::Target target(output_, job.budget, &job.interrupts);
    RunGatherer gatherer(job, event_, rules_);
    gatherer.read(inputs, base_paths_.size());
    rules_.event = gatherer.event();
    rules_.failed_checks = job.failed_gates();
    const pipeline::Comparison comparison(gatherer.log(), rules_);
    gatherer.check_calls(comparison);
    tell_outcome(comparison, job);
    if (is_drawn()) {
      draw({comparison, presentation_, job.budget}, job.messages, target.output());
    } else {
      pipeline::Pager pager = job.pager_for(target.output());
      print(comparison, pager.output());
      pager.output().drain();
    }
    target.commit();
  }

 private:
  void add_paths(const std::string& name, const std::string& help,
                 std::vector<std::string>& paths) {
    flags.add_value(
        0, name, "FILE...", help, [&paths](const std::string& value) { paths.push_back(value); },
        Flag::Takes::values);
  }

  void choose_paths() {
    if (!base_paths_.empty() || !new_paths_.empty()) {
      if (base_paths_.empty() || new_paths_.empty())
        throw std::runtime_error("--base and --new must be given together");
      if (!operands_.empty())
        throw std::runtime_error(
            fmt::format("'{}' follows neither --base nor --new", operands_[0]));
      return;
    }
    // As in perf.
    if (operands_.empty()) operands_.emplace_back("perf.data");
    if (operands_.size() == 1) operands_.insert(operands_.begin(), "perf.data.old");
    base_paths_ = {operands_[0]};
    new_paths_ = {operands_.begin() + 1, operands_.end()};
  }

  void print(const pipeline::Comparison& comparison, pipeline::Output& output) const {
    if (format_ == "text") pipeline::print_comparison_as_text(comparison, least_percent_, output);
    if (format_ == "json") pipeline::print_comparison_as_json(comparison, least_percent_, output);
    if (format_ == "markdown")
      pipeline::print_comparison_as_markdown(comparison, least_percent_, most_rows_, output);
  }

  bool is_drawn() const { return format_ == "flamegraph" || format_ == "html"; }
  void draw(const pipeline::ComparisonToDraw& source, pipeline::Messages& messages,
            pipeline::Output& output) const {
    if (!(format_ == "html" ? pipeline::write_comparison_page : pipeline::draw_comparison)(source,
                                                                                           output))
      messages.warn(
          "the flame graph does not fit the --memory-limit, so some call paths end in [pruned]");
  }

  std::vector<std::string> operands_, base_paths_, new_paths_;
  std::string format_, output_ = "-", event_;
  double least_percent_ = 0;
  std::optional<u64> most_rows_;
  std::optional<bool> children_;
  pipeline::Comparison::Rules rules_;
  pipeline::Presentation presentation_;
};
}  // namespace

CommandEntry diff_command() {
  return {"diff", "Compare profiles, show which functions grew, and fail on regressions",
          "pipex diff before.data after.data\n"
          "pipex diff --base main-*.pb.gz --new pr-*.perf --fail-above 2 --fail-total-above 5 -o "
          "comment.md",
          make_command<Diff>};
}
}  // namespace pipex::cli
