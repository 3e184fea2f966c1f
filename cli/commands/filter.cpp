#include "cli/command.h"

#include <fmt/core.h>

namespace pipex::cli {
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
    stages::Plan plan = job.plan(Tracking::for_records);
    plan.writes_selection = true;
    plan.add_record_stages = [&](pipeline::Chain& chain, const stages::StageParts& parts) {
      chain.add<stages::BuildIdInjector>(parts,
                                         stages::BuildIdInjector::Options{.reads_files = false});
      chain.add<stages::Writer>(parts, target, writer_);
    };
    if (!run.read_into(plan, target, output_)) return;
    const u64 samples = run.recording().tally.of(formats::RecordType::sample);
    job.messages.say(fmt::format(
        "{} was overwritten: {} of its {} were dropped, along with unused maps", output_,
        samples - std::min(samples, run.selected_samples()), pipeline::counted(samples, "sample")));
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
}  // namespace pipex::cli
