#include "cli/inputs.h"

#include <fmt/core.h>
#include <fmt/ranges.h>

#include "formats/text/folded.h"

namespace pipex::cli {

using pipeline::Detail;
using pipeline::Input;
using pipeline::ProfileFile;

Inputs::Inputs(std::vector<std::string> paths) : paths_(std::move(paths)) {
  if (paths_.empty()) paths_.emplace_back();
  if (std::ranges::count(paths_, "-") > 1)
    throw std::runtime_error("only one input can be standard input");
  for (const std::string& path : paths_) {
    if (path.empty() && paths_.size() > 1)
      throw std::runtime_error("the name of an input is empty");
    Input& input = inputs_.emplace_back(Input::open(path));
    if (input.is_regular_file() && inputs_.size() > 1 && path != "-") input.file = {};
  }
}

Inputs Inputs::of(const CommonOptions& options, std::vector<std::string> operands) {
  if (!options.input.empty()) operands.insert(operands.begin(), options.input);
  return Inputs(std::move(operands));
}

bool Inputs::is_at(const std::string& path) const {
  return std::ranges::any_of(inputs_, [&path](const Input& input) { return input.is_at(path); });
}

bool Inputs::repeats(std::size_t index, std::size_t first) const {
  const struct stat& own = inputs_[index].status;
  return std::ranges::any_of(
      std::span(inputs_).subspan(first, index - first), [&own](const Input& other) {
        return other.status.st_dev == own.st_dev && other.status.st_ino == own.st_ino;
      });
}

Input Inputs::take(std::size_t index) {
  Input& kept = inputs_[index];
  if (!kept.file) return Input::open(paths_[index]);
  return {kept.name, kept.directory, std::move(kept.file), kept.status, std::move(kept.peeked)};
}

std::string Source::description() const {
  return fmt::format("{} is a {}", name, format != nullptr ? format->name : "recording");
}

namespace {
// Takes out of the selection, and names, what needs something that the file does not hold.
std::vector<std::string_view> drop_unusable_flags(const Source& source, const Gates& gates,
                                                  pipeline::Selection& selection) {
  std::vector<std::string_view> flags;
  const auto drop = [&flags](std::string_view flag, auto& values) {
    if (!values.empty()) flags.push_back(flag);
    values.clear();
  };
  drop("--cpu", selection.cpus);
  drop("--time", selection.times);
  if (!source.holds(Source::Holds::threads)) {
    drop("--pid", selection.pids);
    drop("--tid", selection.tids);
  }
  if (!source.holds(Source::Holds::labels)) drop("--where", selection.labels);
  if (!source.holds(Source::Holds::modules)) drop("--dsos", selection.dsos);
  if (gates.least_samples && !source.holds(Source::Holds::counts))
    flags.emplace_back("--min-samples");
  if (gates.most_lost_percent && !source.holds(Source::Holds::addresses))
    flags.emplace_back("--max-lost");
  return flags;
}

class ProfileFileRun {
 public:
  ProfileFileRun(Job& job, const Input& input, const Profiling& profiling)
      : job_(job), input_(input), profiling_(profiling) {}

  void read() {
    const ProfileFile file(
        input_, [this](const pipeline::FileFormat& format) { return options_for(format); },
        job_.budget, job_.messages);
    if (file.damage) job_.note_damage(file.damage->what());
    check_weights(file.profile.event(0));
    const u64 samples = file.profile.totals[0].samples;
    if (samples > 0 && file.counts.selected == 0)
      job_.messages.warn("the selection matches no samples of " + input_.name);
    if (samples > 0 && file.counts.unnamed == samples && file.counts.selected == samples)
      job_.messages.warn_of_many(
          "no names", input_.name + " holds no function names; pipex looks up none in such a file");
    if (checks_gates_)
      job_.check_gates(input_.name, file.counts, 100 * file.profile.quality.lost_part());
    plan_.profiling->deliver(file.profile, pipeline::Timeline(), 0);
    if (job_.options.verbose)
      job_.messages.say(fmt::format("{}: {}", input_.name,
                                    pipeline::counted(file.profile.entries.size(), "stack")));
  }

 private:
  void check_weights(const pipeline::ProfileEvent& event) const {
    if (plan_.weighing == pipeline::Weighing::periods || event.name == name_of(plan_.weighing))
      return;
    if (event.is_unnamed())
      return job_.messages.warn_of_many(
          "unweighed",
          fmt::format("{}, and is taken to hold {} time", description_, name_of(plan_.weighing)));
    throw std::runtime_error(
        fmt::format("{0} holds {1}, and not {2} time; export it from a recording with --{2}",
                    input_.name, event.name, name_of(plan_.weighing)));
  }

  pipeline::ImportOptions options_for(const pipeline::FileFormat& format) {
    const Source source{.name = input_.name, .format = &format};
    description_ = source.description();
    plan_ = profiling_.plan(source);
    if (!plan_.refusal.empty()) throw std::runtime_error(plan_.refusal);
    pipeline::Selection selection = plan_.selection;
    const auto unusable = drop_unusable_flags(source, job_.options.gates, selection);
    const std::string problem = fmt::format("{}, to which {} cannot apply", source.description(),
                                            fmt::join(unusable, " and "));
    if (!unusable.empty() && !profiling_.only_warns_of_unusable_flags)
      throw std::runtime_error(problem);
    if (source.is_folded() && profiling_.only_warns_of_unusable_flags) {
      if (!plan_.selection.is_everything() || job_.options.gates.any())
        job_.messages.warn_of_many(
            "unusable flags",
            source.description() + ", to which selections and quality gates do not apply");
      selection = {};
      checks_gates_ = false;
    } else if (!unusable.empty()) {
      job_.messages.warn_of_many("unusable flags", problem);
    }
    if (source.is_folded()) {
      for (const std::string& name : pipeline::Selection::Names(selection.comms))
        selection.comms.insert(formats::folded_command(name));
    }
    const stages::Plan::Profiling& wanted = *plan_.profiling;
    return {.details = wanted.contents.details,
            .shrinking = wanted.contents.shrinking,
            .selection = selection,
            .reshaping = plan_.reshaping,
            .most_frames = wanted.most_frames,
            .inlines = plan_.symbols.inlines,
            .demangle = plan_.symbols.demangle,
            .is_command = [this, named = selection.comms](std::string_view frame) {
              return named.contains(frame) ||
                     (profiling_.is_command && profiling_.is_command(frame));
            }};
  }

  Job& job_;
  const Input& input_;
  const Profiling& profiling_;
  stages::Plan plan_;
  std::string description_;
  bool checks_gates_ = true;
};
}  // namespace

bool read_profile(Job& job, Input input, const Profiling& profiling) {
  if (!input.is_regular_file()) job.interrupts.await_input();
  if (!input.may_be_profile_file()) {
    if (!job.options.selection.labels.empty())
      throw std::runtime_error(input.name + " is a recording, which has no labels for --where");
    Run run(job, std::move(input));
    return run.read([&](const pipeline::Recording& recording) {
      return profiling.plan({run.input().name, &recording});
    });
  }
  try {
    ProfileFileRun(job, input, profiling).read();
  } catch (const formats::DecodeError& error) {
    job.note_damage(error.what());
    return false;
  }
  return true;
}

void read_merged(Job& job, Inputs& inputs, const std::function<stages::Plan(const Source&)>& plan,
                 const std::optional<std::string>& only_event) {
  std::optional<pipeline::ProfileMerger> merger;
  stages::SampleAggregator::Deliver deliver;
  const auto plan_for_merging = [&](const Source& source) {
    stages::Plan own = plan(source);
    const pipeline::ProfileBuilder::Options& contents = own.profiling->contents;
    if (inputs.size() == 1 && !contents.details.has(Detail::input)) return own;
    if (!merger)
      merger.emplace(
          job.budget, job.messages,
          pipeline::ProfileMerger::Options{contents.details, contents.shrinking, only_event});
    deliver = own.profiling->deliver;
    own.profiling->deliver = [&merger, name = source.name](const pipeline::Profile& profile,
                                                           const auto&,
                                                           u64) { merger->add(profile, name); };
    if (contents.shrinking.hand_over)
      own.profiling->contents.shrinking.hand_over =
          [&merger, name = source.name](const pipeline::Profile& part) {
            merger->add_part(part, name);
          };
    return own;
  };
  const auto is_known_command = [&merger](std::string_view frame) {
    return merger && merger->has_command(frame);
  };
  bool has_result = false;
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    pipeline::Input input = inputs.take(index);
    if (inputs.repeats(index))
      job.messages.warn_of_many("repeated input", input.name + " is given twice, and counts twice");
    has_result |= read_profile(job, std::move(input), {plan_for_merging, is_known_command});
    if (merger) merger->keep_to_budget();
  }
  if (merger && has_result) deliver(merger->finish(), pipeline::Timeline(), 0);
}

}  // namespace pipex::cli
