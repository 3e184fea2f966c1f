#include "stages/build_id_lister.h"
#include "stages/commands/command.h"
#include "stages/ordered_events.h"
#include "stages/process_tracker.h"

namespace pipex::commands {
namespace {
class BuildIdList final : public Command {
 public:
  BuildIdList() {
    add_input_flag(flags, options);
    flags.add_switch('H', "with-hits", "list only the DSOs that samples hit", with_hits_);
    add_run_flags(flags, options);
  }

  void execute(Job& job) override {
    Run run(job);
    pipeline::Target target("-", job.budget);
    run.chain.add<stages::OrderedEvents>(run.session);
    run.chain.add<stages::ProcessTracker>(run.session);
    run.chain.add<stages::BuildIdLister>(run.session, with_hits_, target.output());
    run.read_into(target, "-");
  }

 private:
  bool with_hits_ = false;
};
}  // namespace

CommandEntry buildid_list_command() {
  return {"buildid-list", "List the build IDs in a recording",
          "pipex buildid-list -i perf.data --with-hits", make_command<BuildIdList>};
}
}  // namespace pipex::commands
