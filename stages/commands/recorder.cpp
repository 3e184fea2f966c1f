#include "stages/commands/recorder.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <condition_variable>
#include <csignal>

#include "formats/text/lines.h"
#include "stages/commands/perf_program.h"

namespace pipex::commands {

namespace {
using pipeline::UniqueFd;

// The child's descriptors beyond the standard three. A shell knows only those of one digit.
class SpareDescriptors {
 public:
  int hand_over(int own, pipeline::ChildProcess::Options& options) {
    // One that pipex was given may be meant for the command.
    while (next_ > STDERR_FILENO && ::fcntl(next_, F_GETFD) == 0) --next_;
    if (next_ == STDERR_FILENO) throw std::runtime_error("the descriptors 3 to 9 are all in use");
    add(own, next_, options);
    return next_--;
  }
  // By way of a copy that no other handover can overwrite.
  void add(int own, int childs, pipeline::ChildProcess::Options& options) {
    copies_.emplace_back(::fcntl(own, F_DUPFD_CLOEXEC, kLastOfOneDigit + 1));
    if (!copies_.back()) copies_.back() = UniqueFd(::open("/dev/null", O_WRONLY | O_CLOEXEC));
    options.descriptors.push_back({copies_.back().get(), childs});
  }

 private:
  static constexpr int kLastOfOneDigit = 9;
  int next_ = kLastOfOneDigit;
  std::vector<UniqueFd> copies_;
};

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

Recorder::Recorder(Job& job, const PerfFlags& flags, const std::vector<std::string>& command,
                   CommandOutput output)
    : job_(job), has_command_(!command.empty()) {
  const PerfProgram perf;
  if (has_command_ && find_program(command[0]).empty())
    throw std::runtime_error(fmt::format("cannot run {}: there is no such program", command[0]));
  std::vector<std::string> words = flags.with_defaults(job.options.weighing);
  words.insert(words.begin(), {perf.path, "record", "-o", "-"});
  // Following BPF programs delays perf's end by a second, and only a whole machine runs them.
  if (perf.version >= std::pair(5, 1) && !flags.has({"all-cpus", "cpu"}))
    words.emplace_back("--no-bpf-event");

  if (perf.version >= std::pair(5, 3) && !perf.may_sample_kernel()) {
    // Some kernels refuse an event that asks for their frames, even if it samples none of them.
    words.emplace_back("--user-callchains");
    if (job.options.weighing != pipeline::Weighing::periods)
      job.messages.warn(
          "switches can be sampled only by root, or with kernel.perf_event_paranoid=1");
  }

  errors_ = pipeline::open_temporary_file();
  {
    pipeline::Pipe data;
    pipeline::ChildProcess::Options options{.variables = {std::string(PerfProgram::kMark) + "=1"}};
    SpareDescriptors spare;
    spare.add(data.write_end.get(), STDOUT_FILENO, options);
    spare.add(errors_.get(), STDERR_FILENO, options);
    std::string closing;
    const bool can_be_woken =
        perf.version >= std::pair(5, 12) && !flags.has({"control", "no-buffering"});
    if (can_be_woken) {
      const int control = spare.hand_over(control_.read_end.get(), options);
      words.push_back(fmt::format("--control=fd:{}", control));
      closing = fmt::format(" {}<&-", control);
    } else if (!flags.has({"no-buffering"}) &&
               job.options.weighing == pipeline::Weighing::periods) {
      // Waking perf at each switch would make more switches.
      words.emplace_back("--no-buffering");
    }
    is_prompt_ = can_be_woken || std::ranges::count(words, "--no-buffering") > 0;
    if (has_command_) {
      // perf gives the command its own standard error for both.
      const int out =
          spare.hand_over(output == CommandOutput::kept ? STDOUT_FILENO : STDERR_FILENO, options);
      const int errors = spare.hand_over(STDERR_FILENO, options);
      words.insert(words.end(),
                   {"--", "/bin/sh", "-c",
                    fmt::format(R"(unset {0}; exec >&{1} 2>&{2} {1}>&- {2}>&-{3}; exec "$@")",
                                PerfProgram::kMark, out, errors, closing),
                    "sh"});
      words.insert(words.end(), command.begin(), command.end());
    }
    job.interrupts.await_input();
    perf_.emplace(words, options);
    control_.read_end = UniqueFd();
    stream_.name = "the recording";
    stream_.file = std::move(data.read_end);
    ::fstat(stream_.file.get(), &stream_.status);
    ::fcntl(control_.write_end.get(), F_SETFL, O_NONBLOCK);
    if (can_be_woken) waker_ = std::jthread(keep_waking, control_.write_end.get());
  }
  // A terminal signals perf too, but kill and timeout do not.
  job.interrupts.set_listener([this] {
    was_interrupted_ = true;
    perf_->send(SIGINT);
  });
  try {
    if (stream_.looks_like_perf_data()) return;
  } catch (const std::runtime_error&) {
    // It has written nothing.
  }
  stream_.file = UniqueFd();
  job.interrupts.set_listener({});
  explain_failure(perf_->wait());
}

Recorder::~Recorder() {
  if (perf_) stop();
}

// perf ends its command as it ends itself.
int Recorder::stop() {
  job_.interrupts.set_listener({});
  stream_.file = UniqueFd();
  perf_->send(SIGTERM);
  const int status = perf_->wait();
  perf_.reset();
  return status;
}

std::string Recorder::what_perf_said() const {
  constexpr std::size_t kLongestMessage = 4096;
  Buffer text(kLongestMessage);
  text.resize(pipeline::read_at(errors_.get(), 0, text));
  return std::string(formats::as_text(text));
}

void Recorder::explain_failure(int status) const {
  const std::string said = what_perf_said();
  for (const std::string_view line :
       formats::split(std::string_view(said).substr(0, said.find("Usage:")), "\n"))
    if (!formats::trimmed(line).empty()) job_.messages.say(fmt::format("perf: {}", line));
  const auto mentions = [&said](const char* text) { return said.find(text) != std::string::npos; };
  if (!mentions("paranoid") && !mentions("ermission") && !mentions("not permitted"))
    throw std::runtime_error(
        fmt::format("perf ended with status {} before it recorded anything", status));
  throw std::runtime_error(fmt::format(
      "perf may not record here (kernel.perf_event_paranoid is {}). Run `sudo sysctl "
      "kernel.perf_event_paranoid=1`, or 0 for -a; or run as root. A container also needs "
      "--cap-add PERFMON",
      formats::trimmed(pipeline::read_small_file("/proc/sys/kernel/perf_event_paranoid"))));
}

void Recorder::finish() {
  constexpr int kInterrupted = exit_code::kSignalBase + SIGINT,
                kTerminated = exit_code::kSignalBase + SIGTERM;
  const bool was_stopped = job_.interrupts.has_stopped_input();
  job_.interrupts.set_listener({});
  const int status = was_stopped ? stop() : perf_->wait();
  perf_.reset();
  const std::string said = what_perf_said();
  for (const std::string_view line : formats::split(said, "\n")) {
    const bool is_routine = line.starts_with("[ perf record:") || line == "Terminated";
    if (!is_routine) job_.messages.warn(fmt::format("perf: {}", line));
  }
  if (was_stopped || status == 0 ||
      (was_interrupted_ && (status == kInterrupted || status == kTerminated)))
    return;
  if (!has_command_) throw std::runtime_error(fmt::format("perf ended with status {}", status));
  job_.set_command_status(status);
}

}  // namespace pipex::commands
