#include "stages/build_id_injector.h"
#include "stages/commands/command.h"
#include "stages/sample_dropper.h"

namespace pipex::commands {
namespace {
class Filter final : public Command {
 public:
  Filter() {
    add_input_flag(flags, options);
    add_stream_flags(flags, output_, writer_);
    add_analysis_flags(flags, options);
  }

  void execute(Job& job) override {
    Run run(job);
    pipeline::Target target = run.stream_target(output_);
    run.track_processes(false);
    run.resolve_samples({.leaf = false, .stack = false});
    run.chain.add<stages::SampleDropper>(run.session);
    run.chain.add<stages::BuildIdInjector>(run.session,
                                           stages::BuildIdInjector::Options{.reads_files = false});
    run.chain.add<stages::Writer>(run.session, target, writer_);
    run.read_into(target, output_);
  }

 private:
  std::string output_ = "-";
  stages::Writer::Options writer_;
};
}  // namespace

CommandEntry filter_command() {
  return {"filter", "Write a smaller recording, with the selected samples and the maps they need",
          "pipex filter -i perf.data --comms server -o server.data\n"
          "pipex filter -i perf.data --time 120.5,125 | perf report -i -",
          make_command<Filter>};
}
}  // namespace pipex::commands
