#include "cli/inputs.h"

#include <fmt/core.h>
#include <fmt/ranges.h>

#include "cli/store_flags.h"
#include "formats/text/folded.h"
#include "pipeline/store/store_reader.h"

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
    if (Input::is_store_url(path)) {
      inputs_.emplace_back().name = pipeline::StoreUrl(path).name;
      continue;
    }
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
  const formats::FileIdentity& own = inputs_[index].state.identity;
  if (Input::is_store_url(paths_[index]))
    return contains(std::span(paths_).subspan(first, index - first), paths_[index]);
  return std::ranges::any_of(std::span(inputs_).subspan(first, index - first),
                             [&own](const Input& other) { return other.state.identity == own; });
}

Input Inputs::take(std::size_t index) {
  Input& kept = inputs_[index];
  if (!kept.file && !Input::is_store_url(kept.name)) return Input::open(paths_[index]);
  return {kept.name, kept.directory, std::move(kept.file), kept.state, std::move(kept.peeked)};
}

std::string Source::description() const {
  return fmt::format("{} is a {}", name, format != nullptr ? format->name : "recording");
}

void require_times(const Source& source, bool is_alone, std::string_view feature,
                   std::string_view recorder) {
  if (!is_alone)
    throw std::runtime_error(fmt::format("{} needs a single recording as input", feature));
  if (source.recording == nullptr)
    throw std::runtime_error(fmt::format("{}, and {} needs the timestamps of a recording; use `{}`",
                                         source.description(), feature, recorder));
}

namespace {
// Clears the parts of the selection that need data that the file lacks, and returns their flags.
std::vector<std::string_view> drop_unusable_flags(const Source& source, bool is_compared,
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
  // A folded stack may end in an inlined function, where a recording selects by the outer one.
  if (source.is_folded() && is_compared) drop("--symbols", selection.symbols);
  return flags;
}

// Refuses what cannot apply to the file. In a comparison it is left out with a warning, since a
// stored base may have been exported with the same flags.
pipeline::Selection usable_selection(Job& job, const Source& source, pipeline::Selection selection,
                                     const Profiling& profiling) {
  auto unusable = drop_unusable_flags(source, profiling.is_comparison(), selection);
  const Gates& gates = job.options.gates;
  if (gates.least_samples && !source.holds(Source::Holds::counts))
    unusable.emplace_back("--min-samples");
  if (gates.most_lost_percent && !source.holds(Source::Holds::losses))
    unusable.emplace_back("--max-lost");
  if (gates.most_unknown_percent && source.is_folded() && profiling.is_comparison())
    unusable.emplace_back("--max-unknown");
  if (!unusable.empty()) {
    const std::string flags = fmt::format("{}", fmt::join(unusable, " and "));
    const auto problem = fmt::format("{}, to which {} cannot apply", source.description(), flags);
    if (!profiling.is_comparison()) throw std::runtime_error(problem);
    job.messages.warn_of_many("unusable flags", problem);
    profiling.note_unselected(flags);
  }
  if (source.is_folded()) {
    for (const std::string& name : pipeline::Selection::Names(selection.comms))
      selection.comms.insert(formats::folded_command(name));
  }
  return selection;
}

void check_file_weights(Job& job, const Source& source, pipeline::Weighing weighing,
                        const pipeline::ProfileEvent& event) {
  if (weighing == pipeline::Weighing::periods || event.name == name_of(weighing)) return;
  if (event.is_unnamed())
    return job.messages.warn_of_many("unweighed",
                                     fmt::format("{}; pipex assumes that its weights are {} time",
                                                 source.description(), name_of(weighing)));
  throw std::runtime_error(
      fmt::format("{0} holds {1}, and not {2} time; export it from a recording with --{2}",
                  source.name, event.name, name_of(weighing)));
}

pipeline::ImportOptions import_options(Job& job, const Source& source, const stages::Plan& plan,
                                       const Profiling& profiling) {
  if (!plan.refusal.empty()) throw std::runtime_error(plan.refusal);
  const pipeline::Selection selection = usable_selection(job, source, plan.selection, profiling);
  return {.details = plan.profiling->contents.details,
          .shrinking = plan.profiling->contents.shrinking,
          .selection = selection,
          .reshaping = plan.reshaping,
          .most_frames = plan.profiling->most_frames,
          .inlines = plan.symbols.inlines,
          .demangle = plan.symbols.demangle,
          .is_command = [&profiling, named = selection.comms](std::string_view frame) {
            return named.contains(frame) || (profiling.is_command && profiling.is_command(frame));
          }};
}

void deliver_import(Job& job, const Source& source, const stages::Plan& plan,
                    const Profiling& profiling, const ProfileFile& file) {
  if (file.damage) job.note_damage(file.damage->what());
  check_file_weights(job, source, plan.weighing, file.profile.event(0));
  const u64 samples = file.profile.totals[0].samples;
  if (samples > 0 && file.counts.selected == 0)
    job.messages.warn_of_many("nothing selected",
                              "the selection matches no samples of " + source.name);
  if (samples > 0 && file.counts.unnamed == samples && file.counts.selected == samples)
    job.messages.warn_of_many(
        "no names", source.name + " has no function names; pipex symbolizes only perf recordings");
  if (!source.is_folded() || !profiling.is_comparison())
    job.check_gates(source.name, file.counts, 100 * file.profile.quality.lost_part());
  plan.profiling->deliver(file.profile, pipeline::Timeline(), 0);
  if (job.options.verbose)
    job.messages.say(fmt::format("{}: {}", source.name,
                                 pipeline::counted(file.profile.entries.size(), "stack")));
}

void read_profile_file(Job& job, const Input& input, const Profiling& profiling) {
  Source source{input.name};
  stages::Plan plan;
  const auto options_for = [&](const pipeline::FileFormat& format) {
    source.format = &format;
    plan = profiling.plan(source);
    return import_options(job, source, plan, profiling);
  };
  const ProfileFile file(input, options_for, job.budget, job.messages);
  deliver_import(job, source, plan, profiling, file);
}

void read_store(Job& job, const std::string& text, const Profiling& profiling) {
  using pipeline::StoreReader;
  const pipeline::StoreUrl url(text);
  StoreReader::Options options{filter_for(url, job.options.windows, job.options.selection),
                               [](const std::string&) { return false; }, profiling.splits_hosts};
  options.filter.event = name_of(job.options.weighing);
  if (profiling.splits_hosts) {
    StoreReader reader(url, options, job.budget);
    for (const std::string& host : reader.hosts()) {
      const std::string name = host.empty() ? text : fmt::format("{} of {}", host, text);
      const Source source{name, nullptr, &StoreReader::kFormat};
      const stages::Plan plan = profiling.plan(source);
      deliver_import(job, source, plan, profiling,
                     reader.read(host, import_options(job, source, plan, profiling), job.messages));
    }
    return;
  }
  // The plan comes before the query, since it says by which labels to sum, and may refuse.
  const Source source{text, nullptr, &StoreReader::kFormat};
  const stages::Plan plan = profiling.plan(source);
  const pipeline::ImportOptions import = import_options(job, source, plan, profiling);
  options.wants_key = [&wanted = *plan.profiling](const std::string& key) {
    return wanted.contents.details.has(Detail::sample_labels) &&
           (!wanted.label_keys || wanted.label_keys->contains(key));
  };
  StoreReader reader(url, options, job.budget);
  deliver_import(job, source, plan, profiling, reader.read("", import, job.messages));
}
}  // namespace

bool read_profile(Job& job, Input input, const Profiling& profiling) {
  if (Input::is_store_url(input.name)) {
    read_store(job, input.name, profiling);
    return true;
  }
  if (job.options.windows.since || job.options.windows.until)
    throw std::runtime_error(
        fmt::format("--since and --until select from ClickHouse, and {} is a file; "
                    "for a recording, use --time",
                    input.name));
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
    read_profile_file(job, input, profiling);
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
