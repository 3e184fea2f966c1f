#include "pipeline/recorder/perf_source.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <algorithm>
#include <condition_variable>
#include <csignal>

#include "formats/text/lines.h"
#include "pipeline/recorder/open_event.h"
#include "pipeline/recorder/perf_defaults.h"
#include "pipeline/recorder/scheduler_tracepoints.h"

namespace pipex::pipeline {

namespace {

constexpr int kControlDescriptor = 3;

// perf writes only when a buffer is half full, or when something else wakes it.
void keep_waking(const std::stop_token& stop, int control) {
  constexpr auto kInterval = std::chrono::milliseconds(200);
  constexpr std::string_view kPing = "ping\n";
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any never;
  while (!never.wait_for(lock, stop, kInterval, [&stop] { return stop.stop_requested(); })) {
    if (::write(control, kPing.data(), kPing.size()) < 0 && errno != EAGAIN) return;
  }
}
}  // namespace

PerfSource::PerfSource(const PerfProgram& perf, const PerfFlags& flags, Weighing weighing,
                       RecordedCommand* command, Messages& messages)
    : command_(command), messages_(messages) {
  constexpr u64 kLeastBuffer = 64 * kKiB;
  const std::vector<std::string> words = perf_words(perf, flags, weighing);
  for (u64 buffer = lockable_buffer_size();; buffer /= 4) {
    std::vector<std::string> line = words;
    if (!flags.has({"mmap-pages"}))
      line.insert(line.end(), {"-m", fmt::format("{}K", buffer / kKiB)});
    if (command_ != nullptr && !flags.names_a_target())
      line.insert(line.end(), {"-p", std::to_string(command_->pid())});
    if (start(line)) break;
    const int status = wait_for_perf();
    if (flags.has({"mmap-pages"}) || buffer / 4 < kLeastBuffer ||
        what_perf_said().find("mapping pages") == std::string::npos)
      explain_failure(fmt::format("perf ended with status {} before it recorded anything", status));
  }
  if (command_ != nullptr) command_->close_release_end();
  ::fcntl(control_.get(), F_SETFL, O_NONBLOCK);
  if (can_be_woken_) waker_ = std::jthread(keep_waking, control_.get());
}

std::vector<std::string> PerfSource::perf_words(const PerfProgram& perf, const PerfFlags& flags,
                                                Weighing weighing) {
  std::vector<std::string> words{perf.path, "record", "-o", "-"};
  std::vector<std::string> tracepoints;
  if (weighs_waits(weighing) && perf.records_tracepoints) {
    for (const auto& tracepoint : SchedulerTracepoints::find().tracepoints)
      tracepoints.push_back(tracepoint.name);
  }
  for (const PerfFlags::Flag& flag :
       with_defaults(with_tracepoints(flags, tracepoints), weighing).given)
    words.insert(words.end(), flag.words.begin(), flag.words.end());
  // Following BPF programs delays perf's end by a second, and only a whole machine runs them.
  if (perf.version >= std::pair(5, 1) && !flags.has({"all-cpus", "cpu"}))
    words.emplace_back("--no-bpf-event");
  // Some kernels refuse an event that asks for their frames, even if it samples none of them.
  if (perf.version >= std::pair(5, 3) && !may_sample_kernel(false) && !PerfProgram::is_privileged())
    words.emplace_back("--user-callchains");
  can_be_woken_ = perf.version >= std::pair(5, 12) && !flags.has({"control", "no-buffering"});
  if (can_be_woken_) {
    words.push_back(fmt::format("--control=fd:{}", kControlDescriptor));
  } else if (!flags.has({"no-buffering"}) && weighing == Weighing::periods) {
    // Waking perf at each switch would make more switches.
    words.emplace_back("--no-buffering");
  }
  is_unbuffered_ = can_be_woken_ || contains(words, "--no-buffering");
  return words;
}

bool PerfSource::start(const std::vector<std::string>& words) {
  errors_ = open_temporary_file();
  {
    Pipe data;
    Pipe control;
    ChildProcess::Options options{
        .descriptors = {{data.write_end.get(), STDOUT_FILENO}, {errors_.get(), STDERR_FILENO}},
        .variables = {std::string(PerfProgram::kMark) + "=1"},
        .has_own_group = true};
    if (can_be_woken_) options.descriptors.push_back({control.read_end.get(), kControlDescriptor});
    std::vector<std::string> line = words;
    if (command_ != nullptr) {
      std::ranges::copy(command_->stand_in_descriptors(), std::back_inserter(options.descriptors));
      line.emplace_back("--");
      std::ranges::copy(RecordedCommand::stand_in(), std::back_inserter(line));
    }
    perf_pid_ = perf_.emplace(line, options).pid();
    control_ = std::move(control.write_end);
    set_stream(std::move(data.read_end));
  }
  try {
    if (stream().looks_like_perf_data()) return true;
  } catch (const std::runtime_error&) {
    // It has written nothing.
  }
  stream().file = UniqueFd();
  return false;
}

void PerfSource::interrupt() {
  if (const pid_t perf = perf_pid_; perf != 0) ::kill(perf, SIGINT);
}

PerfSource::~PerfSource() {
  if (perf_) stop();
}

int PerfSource::stop() {
  stream().file = UniqueFd();
  if (command_ != nullptr) command_->end_stand_in();
  perf_->send(SIGTERM);
  return wait_for_perf();
}

int PerfSource::wait_for_perf() {
  const int status = perf_->wait();
  perf_pid_ = 0;
  perf_.reset();
  return status;
}

std::string PerfSource::what_perf_said() const {
  constexpr std::size_t kLongestMessage = 4096;
  Buffer text(kLongestMessage);
  text.resize(read_at(errors_.get(), 0, text));
  std::ranges::replace(text, std::byte{'\t'}, std::byte{' '});
  return std::string(formats::as_text(text));
}

void PerfSource::explain_failure(const std::string& failure) const {
  const std::string said = what_perf_said();
  for (const std::string_view line :
       formats::split(std::string_view(said).substr(0, said.find("Usage:")), "\n"))
    if (!formats::trimmed(line).empty()) messages_.say(fmt::format("perf: {}", line));
  const auto mentions = [&said](const char* text) { return said.find(text) != std::string::npos; };
  if (!mentions("paranoid") && !mentions("ermission") && !mentions("not permitted"))
    throw std::runtime_error(failure);
  throw std::runtime_error(fmt::format(
      "perf may not record here (kernel.perf_event_paranoid is {}). Run `sudo sysctl "
      "kernel.perf_event_paranoid=1`, or 0 for -a; or run as root. A container also needs "
      "--cap-add PERFMON",
      formats::trimmed(read_small_file("/proc/sys/kernel/perf_event_paranoid"))));
}

void PerfSource::finish(Reading reading) {
  const bool was_cut = reading == Reading::given_up;
  const int perf_status = was_cut ? stop() : wait_for_perf();
  const std::string said = was_cut ? "" : what_perf_said();
  for (const std::string_view line : formats::split(said, "\n")) {
    const bool is_routine = line.starts_with("[ perf record:") || line == "Terminated" ||
                            line == "Events disabled" || line == "Events enabled";
    if (!is_routine) messages_.warn(fmt::format("perf: {}", line));
  }
  // Some versions crash as they clean up, which costs nothing once the command has ended.
  const bool is_whole = was_cut || (command_ != nullptr && command_->has_ended());
  if (!is_whole && perf_status != 0 && !is_requested_end(perf_status))
    throw std::runtime_error(fmt::format("perf ended with status {}", perf_status));
}

}  // namespace pipex::pipeline
