#include <fmt/core.h>
#include <unistd.h>

#include "packaging/api/state.h"
#include "packaging/api/user_stages.h"
#include "pipeline/views/export/exporters.h"
#include "stages/chains/pass.h"

namespace pipex {
namespace {
u64 checked_limit(u64 bytes) {
  if (bytes != 0 && bytes < pipeline::MemoryBudget::kLeastLimit)
    throw std::runtime_error(
        fmt::format("a memory limit of {} bytes is too small; the minimum is 32 MiB", bytes));
  return bytes != 0 ? bytes : pipeline::MemoryBudget::default_limit();
}

unsigned checked_jobs(unsigned jobs) {
  if (jobs > pipeline::WorkerPool::kMostJobs)
    throw std::runtime_error(
        fmt::format("{} jobs are too many; the most is {}", jobs, pipeline::WorkerPool::kMostJobs));
  return jobs != 0 ? jobs : pipeline::WorkerPool::default_jobs();
}

const std::string& readable(const std::string& path) {
  if (!path.empty() && ::access(path.c_str(), R_OK) != 0)
    formats::throw_errno("cannot read " + path);
  return path;
}

stages::Plan plan_of(const RecordingOptions& options) {
  stages::Plan plan{.symbols = pipeline::SymbolOptions::from_environment(),
                    .tracking = stages::Plan::Tracking::for_samples};
  plan.symbols.symfs = readable(options.symfs);
  plan.symbols.kallsyms = readable(options.kallsyms);
  plan.symbols.vmlinux = readable(options.vmlinux);
  if (!options.buildid_dir.empty()) plan.symbols.build_id_directory = readable(options.buildid_dir);
  plan.symbols.demangle = options.demangle;
  plan.symbols.inlines = options.inlines;
  plan.selection.pids = {options.pids.begin(), options.pids.end()};
  plan.selection.tids = {options.tids.begin(), options.tids.end()};
  plan.selection.comms = {options.comms.begin(), options.comms.end()};
  plan.selection.dsos = {options.dsos.begin(), options.dsos.end()};
  plan.selection.symbols = {options.symbols.begin(), options.symbols.end()};
  // pprof needs the most detail, so a profile with its details can be written in any format.
  plan.profiling = {.contents = {.details = pipeline::exporter_named("pprof")->details},
                    .deliver = [](const pipeline::Profile&, const pipeline::Timeline&, u64) {}};
  if (options.stages.empty()) return plan;
  plan.add_sample_stages = [&options](pipeline::SampleChain& chain,
                                      const stages::StageParts& parts) {
    chain.add<api::UserStages>(parts.recording(), options.stages);
  };
  return plan;
}
}  // namespace

Engine::State::State(Options options)
    : budget(checked_limit(options.memory_limit)),
      workers(checked_jobs(options.jobs), budget.limit()),
      on_warning(std::move(options.on_warning)) {}

Engine::Engine() : Engine(Options()) {}
Engine::Engine(Options options) : state_(std::make_shared<State>(std::move(options))) {}

Profile Engine::read(const std::string& path, const RecordingOptions& options) const {
  if (path.empty()) throw std::runtime_error("the path of the recording is empty");
  // Workers warn too, and the program expects its warnings on this thread.
  std::vector<std::string> warnings;
  pipeline::Messages messages([&warnings](const std::string& line) { warnings.push_back(line); });
  stages::Pass pass({state_->budget, messages, state_->workers});
  const auto say_warnings = [&] {
    messages.say_gathered();
    for (const std::string& line : warnings)
      state_->on_warning ? state_->on_warning(line)
                         : pipeline::Messages::print_to_standard_error(line);
  };
  const auto result = [&] {
    if (!pass.recording().events().empty()) pass.warn();
    say_warnings();
    return Profile(std::make_unique<Profile::State>(state_, pass.take_profile()));
  };
  try {
    pass.read(pipeline::Input::open(path), plan_of(options));
  } catch (const formats::DecodeError& error) {
    throw DamagedRecording(error.what(), result());
  } catch (...) {
    say_warnings();
    throw;
  }
  return result();
}

}  // namespace pipex
