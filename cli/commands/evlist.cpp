#include "cli/command.h"
#include "pipeline/views/report/event_text.h"

namespace pipex::cli {
namespace {
class EventList final : public Command {
 public:
  EventList() {
    add_input_flag(flags, options);
    flags.add_switch('F', "freq", "add each event's frequency or period", list_.shows_rate);
    flags.add_switch('v', "verbose", "add each event's perf_event_attr fields", list_.shows_attr);
    flags.add_switch('g', "group", "put the events of a group on one line", list_.joins_groups);
    flags.add_switch(0, "trace-fields", "add the fields of tracepoints", list_.shows_fields);
    flags.ignore('f', "force");
  }

  void execute(Job& job) override {
    if (list_.joins_groups && (list_.shows_rate || list_.shows_attr || list_.shows_fields))
      throw std::runtime_error("--group cannot be used with -F, -v or --trace-fields");
    Run run(job);
    pipeline::Target target = run.target();
    if (run.read_header()) target.output().write(pipeline::describe_events(run.recording(), list_));
    target.commit();
  }

 private:
  pipeline::EventListOptions list_;
};
}  // namespace

CommandEntry evlist_command() {
  return {"evlist", "List the events of a recording",
          "pipex evlist -i perf.data -F\npipex evlist --trace-fields", make_command<EventList>};
}
}  // namespace pipex::cli
