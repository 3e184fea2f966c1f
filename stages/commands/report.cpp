#include "pipeline/views/report/recording_text.h"
#include "pipeline/views/report/report_printer.h"
#include "stages/commands/command.h"
#include "stages/commands/report_layout.h"
#include "stages/commands/values.h"
#include "stages/first_sample_hook.h"
#include "stages/record_dumper.h"
#include "stages/task_lister.h"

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
    pipeline::Target target("-", job.budget);
    pipeline::Output& output = target.output();
    if (view_ != View::histogram && !options.selection.is_everything())
      throw std::runtime_error(
          "--stats, -D, --tasks, --mmaps and --header-only cover the whole recording; select with "
          "`pipex filter` first");
    if (view_ == View::header) {
      if (options.gates.any())
        throw std::runtime_error("--header-only reads no samples, so no gate can be checked");
      if (run.read({.header_only = true}))
        output.write(pipeline::describe_header(run.session.recording));
      return target.commit();
    }
    if (view_ != View::stats || options.gates.most_unknown_percent)
      run.track_processes(view_ == View::histogram);
    run.chain.add<stages::FirstSampleHook>([&] {
      if (prints_header_) output.write(pipeline::describe_header(run.session.recording));
      if (view_ == View::histogram) add_histogram(run, output);
    });
    if (view_ == View::dump) run.chain.add<stages::RecordDumper>(run.session, output);
    if (view_ == View::tasks || view_ == View::maps)
      run.chain.add<stages::TaskLister>(run.session, view_ == View::maps, output);
    if (view_ != View::histogram && options.gates.most_unknown_percent)
      run.resolve_samples({.stack = false});
    if (run.read({.shows_progress = view_ != View::dump || !output.is_terminal()}) &&
        (view_ == View::stats || view_ == View::dump)) {
      output.write(pipeline::describe_tally(run.session.recording));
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

  void add_histogram(Run& run, pipeline::Output& output) const {
    auto plan = layout_.plan(run.session.recording, options.selection);
    plan.options.quiet = options.quiet;
    if (plan.options.children) {
      plan.options.shown_places = run.selection;
      run.selection.looks_at_callers = true;
    }
    run.add_histogram(
        {.details = plan.details},
        [&session = run.session, &output, shape = plan.options](const pipeline::Profile& profile,
                                                                const auto&, u64) {
          pipeline::print_report(session, profile, shape, output);
          output.drain();  // Before any warning, which would else land inside it on a terminal.
        },
        most_frames_);
  }

  ReportLayout layout_{flags};
  View view_ = View::histogram;
  bool prints_header_ = false;
  std::size_t most_frames_ = ~std::size_t{0};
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
