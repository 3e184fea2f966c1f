#include "pipeline/recorder/recorder.h"

#include <csignal>

#include "pipeline/recorder/kernel_source.h"
#include "pipeline/recorder/open_event.h"
#include "pipeline/recorder/perf_source.h"

namespace pipex::pipeline {

Recorder::Recorder(const Parts& parts, const Options& options)
    : parts_(parts),
      runtimes_(options.sets_runtime_options && !options.flags.has({"pid", "tid"})
                    ? options.command
                    : std::vector<std::string>()) {
  if (!options.command.empty())
    command_.emplace(runtimes_.command().empty() ? options.command : runtimes_.command(),
                     options.output, runtimes_.variables());
  if (const std::string notice = runtimes_.notice(); !notice.empty() && !options.is_quiet)
    parts_.messages.say(notice);
  parts_.interrupts.await_input();
  parts_.interrupts.set_listener(std::bind_front(&Recorder::on_signal, this));
  listening_ = {nullptr, [this](void*) { parts_.interrupts.set_listener({}); }};
  source_ = start_source(options);
  started_source_ = source_.get();
  if (first_signal_ != 0 && !command_) source_->interrupt();
}

std::unique_ptr<RecordSource> Recorder::start_source(const Options& options) {
  RecordedCommand* const command = command_ ? &*command_ : nullptr;
  const auto run_perf = [&](const std::string& user) {
    return std::make_unique<PerfSource>(PerfProgram(user), options.flags, options.weighing, command,
                                        parts_.messages);
  };
  require_all_cpus_for_waits(options.flags, options.weighing);
  if (options.uses_perf) return run_perf("--use-perf");
  RecordRequest request(options.flags, options.weighing);
  request.is_recording_kept = options.is_recording_kept;
  if (!request.needs_perf.empty()) return run_perf(request.needs_perf);
  // An administrator may have given perf the right that this user lacks.
  if (PerfProgram::is_privileged() && !may_sample_kernel(request.is_system_wide))
    return run_perf("this");
  for (const i32 pid : request.pids) {
    if (const std::string advice = advice_on_names(pid); !advice.empty())
      parts_.messages.warn(advice);
  }
  KernelSource::OnStart on_start;
  if (runtimes_.may_leave_logs()) on_start = [this](i32 pid) { runtimes_.note_directory_of(pid); };
  return std::make_unique<KernelSource>(request, command, on_start, parts_.budget, parts_.messages);
}

// The recording goes on while the command shuts down. After Ctrl-C that may take any time.
bool Recorder::on_signal(int signal) {
  const bool is_first = first_signal_ == 0;
  if (is_first) first_signal_ = signal;
  if (!command_) {
    if (RecordSource* const source = started_source_) source->interrupt();
  } else if (is_first) {
    command_->pass_on(signal);
  } else {
    command_->send(SIGTERM);
  }
  return command_ && is_first && signal == SIGINT;
}

Recorder::~Recorder() {
  // If the recording is abandoned, terminate the command, as perf would.
  if (command_ && !has_finished_) command_->send(SIGTERM);
}

void Recorder::check_start() {
  if (!command_) return;
  if (!command_->was_released()) source_->explain_early_end();
  command_->check_start();
}

int Recorder::finish(Reading reading) {
  const bool was_stopped = parts_.interrupts.has_stopped_input();
  source_->finish(was_stopped ? Reading::given_up : reading);
  has_finished_ = true;
  if (first_signal_ == SIGHUP) parts_.messages.say("the recording was ended by a hangup");
  if (was_stopped || !command_) return 0;
  // If the recording has ended first, as at --max-size, the command runs on.
  const int status = command_->wait().code;
  return first_signal_ == 0 || !is_requested_end(status) ? status : 0;
}

}  // namespace pipex::pipeline
