#include "pipeline/views/report/recording_text.h"
#include "pipeline/views/report/report_printer.h"
#include "stages/commands/command.h"
#include "stages/commands/report_layout.h"
#include "stages/commands/values.h"

namespace pipex::commands {
namespace {
class Report final : public Command {
 public:
  Report() {
    flags.add_value(0, "max-stack", "N", "use at most this many frames of a stack",
                    [this](const std::string& value) { most_frames_ = parse_count(value); });
    add_view(0, "stats", "count the records of each type", View::stats);
    add_view('D', "dump-raw-trace", "print every record", View::dump);
    add_view(0, "tasks", "print the tree of tasks", View::tasks);
    add_view(0, "mmaps", "print the tasks with their maps", View::maps);
    add_view(0, "header-only", "print only the recording's header", View::header);
    flags.add_switch(0, "header", "print the recording's header first", prints_header_);
    flags.ignore(0, "stdio");
    add_input_flag(flags, options);
    add_analysis_flags(flags, options);
  }

  void execute(Job& job) override {
    Run run(job);
    pipeline::Target target = run.target();
    pipeline::Output& output = target.output();
    if (view_ != View::histogram && !options.selection.is_everything())
      throw std::runtime_error(
          "--stats, -D, --tasks, --mmaps and --header-only cover the whole recording; select with "
          "`pipex filter` first");
    if (view_ == View::header) {
      if (options.gates.any())
        throw std::runtime_error("--header-only reads no samples, so no gate can be checked");
      if (run.read_header()) output.write(pipeline::describe_header(run.recording()));
      return target.commit();
    }
    const stages::Planner planner = [&](const pipeline::Recording& recording) {
      if (prints_header_) output.write(pipeline::describe_header(recording));
      return view_ == View::histogram ? histogram_plan(job, recording, output)
                                      : listing_plan(job, output);
    };
    const bool prints_meanwhile = view_ == View::dump && output.is_terminal();
    if (run.read(planner, prints_meanwhile ? Run::Progress::hidden : Run::Progress::shown) &&
        (view_ == View::stats || view_ == View::dump)) {
      output.write(pipeline::describe_tally(run.recording()));
    }
    target.commit();
  }

 private:
  enum class View { histogram, stats, dump, tasks, maps, header };

  void add_view(char letter, const std::string& name, const std::string& help, View view) {
    flags.add_switch(letter, name, help, [this, view] {
      const bool both_list_tasks =
          std::min(view, view_) == View::tasks && std::max(view, view_) == View::maps;
      if (view_ != View::histogram && view_ != view && !both_list_tasks)
        throw std::runtime_error(
            "only one of --stats, -D, --tasks, --mmaps and --header-only can be given");
      view_ = std::max(view, view_);
    });
  }

  stages::Plan listing_plan(const Job& job, pipeline::Output& output) const {
    stages::Plan plan = job.plan(view_ == View::stats ? Tracking::none : Tracking::for_records);
    plan.add_own_stages = [this, &output](pipeline::Chain& chain, const stages::StageParts& parts) {
      using Shown = stages::TaskLister::Shown;
      if (view_ == View::dump) chain.add<stages::RecordDumper>(parts, output);
      if (view_ == View::tasks) chain.add<stages::TaskLister>(parts, Shown::tasks, output);
      if (view_ == View::maps) chain.add<stages::TaskLister>(parts, Shown::tasks_and_maps, output);
    };
    return plan;
  }

  stages::Plan histogram_plan(Job& job, const pipeline::Recording& recording,
                              pipeline::Output& output) const {
    ReportLayout::Shape shape = layout_.shape_for(recording, options.selection);
    shape.options.quiet = options.quiet;
    stages::Plan plan = job.plan(Tracking::for_samples);
    plan.refusal = shape.refusal;
    if (shape.options.children) {
      shape.options.shown_places = options.selection;
      plan.selection.looks_at_callers = true;
    }
    const auto print = [&job, &output, layout = shape.options](const pipeline::Profile& profile,
                                                               const auto&, u64) {
      pipeline::print_report(profile, layout, job.services(), output);
      output.drain();  // Before any warning, which would else land inside it on a terminal.
    };
    plan.profiling = {.histogram = {.details = shape.details,
                                    .pruning = pipeline::pruning_rules_for(shape.options)},
                      .deliver = print,
                      .most_frames = most_frames_};
    return plan;
  }

  ReportLayout layout_{flags};
  View view_ = View::histogram;
  bool prints_header_ = false;
  std::size_t most_frames_ = std::numeric_limits<std::size_t>::max();
};
}  // namespace

CommandEntry report_command() {
  return {"report", "Print where the samples fell, as perf report --stdio does",
          "perf record -g -o - ./app | pipex report\n"
          "pipex report -i perf.data --no-children -g none -s dso,sym -n\n"
          "pipex report -i perf.data --min-samples 1000 --max-lost 1",
          make_command<Report>};
}
}  // namespace pipex::commands
