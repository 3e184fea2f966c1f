#include <fmt/core.h>

#include "pipeline/views/export/exporters.h"
#include "stages/commands/binary_access.h"
#include "stages/commands/command.h"
#include "stages/commands/inputs.h"
#include "stages/commands/values.h"

namespace pipex::commands {
namespace {
class Export final : public Command {
 public:
  Export() {
    flags.add_operands("[FILE...]", "recordings, pprof or folded files, to be merged", paths_);
    add_input_flag(flags, options);
    flags.add_value(
        'o', "output", "FILE",
        "where to write (default: standard output); .folded, .svg, .html, .pprof, .pb.gz and "
        ".json pick the format",
        output_);
    flags.add_value(0, "format", "NAME",
                    pipeline::exporter_names() + " (needed unless -o picks one)",
                    [this](const std::string& value) {
                      format_ = pipeline::exporter_named(value);
                      if (format_ == nullptr)
                        throw std::runtime_error(fmt::format("pipex has no format '{}'; it has {}",
                                                             value, pipeline::exporter_names()));
                    });
    flags.add_value('e', "event", "NAME",
                    "the event to export (default: the first that has samples)", event_);
    flags.add_value(0, "every", "DURATION",
                    "write a file for each window of sample time; %n in -o is its number",
                    [this](const std::string& value) { window_ns_ = parse_duration(value); });
    add_presentation_flags(flags, presentation_);
    flags.add_switch(0, "source", "put the hot lines of the hottest functions into a page",
                     has_source_);
    flags.mark_as_new({"source"});
    add_source_path_flags(flags, source_paths_);
    add_reshaping_flags(flags, options.reshaping);
    add_analysis_flags(flags, options);
  }

  void execute(Job& job) override {
    check_flags();
    Inputs inputs = Inputs::of(options, paths_);
    const auto open_target = [&](u64 window) {
      const std::string path = path_of(window);
      if (inputs.is_at(path))
        throw std::runtime_error((path == "-" ? "standard output" : path) +
                                 " is the input, which the export would replace");
      return std::make_unique<pipeline::Target>(path, job.budget, &job.interrupts);
    };
    // Opened now, so that a wrong path is found before the workload has run.
    auto target = open_target(0);
    if (format_->is_binary && target->output().is_terminal())
      throw std::runtime_error("this format is binary; name a file with -o");

    // The merger has then made the choice.
    pipeline::EventChoice events(inputs.size() == 1 ? event_ : "");
    std::string name;
    bool is_checked = false;
    BinaryAccess access(job);
    const auto write = [&](const pipeline::Profile& profile, const pipeline::Timeline& timeline,
                           u64 window) {
      if (window != 0) {
        target.reset();
        target = open_target(window);
      }
      if (profile.event(0).is_unnamed()) events = pipeline::EventChoice("");
      if (!is_checked) events.check(profile, name);
      events.choose(job.messages, profile);
      job.budget.make_room(profile.memory_use());
      std::optional<pipeline::ProfileBinaries> binaries;
      std::optional<pipeline::SourceFiles> sources;
      if (has_source_)
        sources.emplace(source_paths_, binaries.emplace(profile, access.parts()), job.messages);
      format_->write(
          {job.services(), profile, timeline, events, presentation_, sources ? &*sources : nullptr},
          target->output());
      target->commit();
    };
    const auto plan_for = [&](const Source& source) {
      if (format_->needs_timeline || window_ns_ != 0) refuse_without_times(source, inputs.size());
      name = source.name;
      is_checked = source.recording != nullptr;
      if (is_checked) events.check(*source.recording);
      stages::Plan plan = job.plan(Tracking::for_samples);
      plan.profiling = {.histogram = {.details = format_->details,
                                      .keeps_timeline = format_->needs_timeline,
                                      .window_ns = window_ns_},
                        .deliver = write};
      if (has_source_) plan.profiling->histogram.details |= pipeline::Detail::lines;
      if (has_source_ && inputs.size() == 1) access.borrow_from(plan);
      return plan;
    };
    read_merged(job, inputs, plan_for, event_);
  }

 private:
  void check_flags() {
    if (format_ == nullptr) format_ = pipeline::exporter_of_path(output_);
    if (format_ == nullptr)
      throw std::runtime_error(fmt::format("name a --format ({}), or give -o a known extension",
                                           pipeline::exporter_names()));
    if (window_ns_ != 0 && output_.find("%n") == std::string::npos)
      throw std::runtime_error("--every needs an -o name with %n in it, for the window's number");
    check_presentation(presentation_, format_->is_drawn);
    if (has_source_ && format_->name != "html")
      throw std::runtime_error("--source is for the format html");
    if (!has_source_ && !source_paths_.prefix.empty())
      throw std::runtime_error("--prefix needs --source");
    check_source_paths(source_paths_);
  }

  void refuse_without_times(const Source& source, std::size_t inputs) const {
    const char* feature = window_ns_ != 0 ? "--every" : "a Firefox profile";
    if (inputs > 1)
      throw std::runtime_error(
          fmt::format("{} follows the times of one recording, and takes no more", feature));
    if (source.recording == nullptr)
      throw std::runtime_error(
          fmt::format("{}, which lacks the times that {} needs", source.description(), feature));
  }

  std::string path_of(u64 window) const {
    std::string path = output_;
    for (auto at = path.find("%n"); window_ns_ != 0 && at != std::string::npos;
         at = path.find("%n"))
      path.replace(at, 2, fmt::format("{:06}", window));
    return path;
  }

  std::vector<std::string> paths_;
  std::string output_ = "-", event_;
  const pipeline::Exporter* format_ = nullptr;
  u64 window_ns_ = 0;
  pipeline::Presentation presentation_;
  bool has_source_ = false;
  pipeline::SourceFiles::Paths source_paths_;
};
}  // namespace

CommandEntry export_command() {
  return {"export",
          "Write a page to share, a flame graph, folded stacks, or a pprof or Firefox profile",
          "perf record -g -o - ./app | pipex export -o app.svg\n"
          "pipex export --source -o app.html\n"
          "pipex export -i perf.data --format folded > app.folded\n"
          "pipex export a.data b.pb.gz c.folded -o all.svg\n"
          "perf record -a -g -k mono -o - | pipex export --every 10s -o cpu-%n.pb.gz",
          make_command<Export>};
}
}  // namespace pipex::commands
