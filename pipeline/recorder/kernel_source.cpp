#include "pipeline/recorder/kernel_source.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/eventfd.h>

#include "formats/errors.h"
#include "pipeline/io/descriptor.h"
#include "pipeline/recorder/blocked_thread.h"
#include "pipeline/recorder/initial_records.h"
#include "pipeline/recorder/proc_files.h"
#include "pipeline/recorder/unsampled_time.h"

namespace pipex::pipeline {
namespace {
UniqueFd new_eventfd() {
  UniqueFd event(::eventfd(0, EFD_CLOEXEC));
  if (!event) formats::throw_errno("cannot start the recorder");
  return event;
}
}  // namespace

KernelSource::KernelSource(const RecordRequest& request, RecordedCommand* command, OnStart on_start,
                           MemoryBudget& budget, Messages& messages)
    : request_(request),
      command_(command),
      messages_(messages),
      plan_(request, messages),
      events_(request, plan_, command != nullptr ? command->pid() : 0, budget, messages),
      pump_(plan_, events_,
            {std::bind_front(&KernelSource::write, this), std::move(on_start),
             std::bind_front(&PerfMapCopier::note_process, &perf_maps_)}),
      interrupted_(new_eventfd()),
      abandoned_(new_eventfd()) {
  Pipe pipe;
  pipe_ = std::move(pipe.write_end);
  ::fcntl(pipe_.get(), F_SETFL, O_NONBLOCK);
  set_stream(std::move(pipe.read_end));
  recording_ = std::async(std::launch::async, &KernelSource::record, this);
}

void KernelSource::abandon() {
  ::eventfd_write(abandoned_.get(), 1);
  KernelSource::interrupt();
}

void KernelSource::interrupt() { ::eventfd_write(interrupted_.get(), 1); }

void KernelSource::finish(Reading reading) {
  if (reading == Reading::given_up) abandon();
  if (recording_.valid()) recording_.get();
}

void KernelSource::explain_early_end() {
  finish(Reading::whole);
  throw std::runtime_error("the recording ended before the command ran");
}

void KernelSource::record() {
  const std::shared_ptr<void> ends_stream(nullptr, [this](void*) {
    events_.set_enabled([](const EventPlan::Part&) { return true; }, false);
    if (command_ != nullptr) command_->close_release_end();
    pipe_ = UniqueFd();
  });
  try {
    begin();
    const bool has_command_ended = follow();
    end();
    warn_of_unsampled_time({request_, plan_, events_, pump_,
                            has_command_ended ? std::optional(command_->wait()) : std::nullopt},
                           messages_);
  } catch (const ReaderGone&) {
    // The reader knows why.
  }
}

// Tasks and maps are tracked already, so nothing falls between /proc and the records.
void KernelSource::begin() {
  const AddRecord add = std::bind_front(&KernelSource::write, this);
  add_stream_header(plan_, add);
  if (!std::ranges::all_of(plan_.events, [](const formats::EventDescription& event) {
        return event.attr.has(formats::Attr::Flag::exclude_kernel);
      }))
    add_kernel_maps(plan_, request_.is_system_wide, add);
  std::set<i32> processes = request_.is_system_wide ? running_processes() : std::set<i32>();
  for (const auto* ids : {&request_.pids, &request_.tids}) {
    for (const i32 id : *ids) {
      if (const auto status = status_of(id)) processes.insert(status->pid);
    }
  }
  for (const i32 pid : processes) {
    add_running_process(plan_, pid, events_.threads(), add);
    perf_maps_.note_process(pid, monotonic_time());
  }
  write_mark(formats::RecordType::finished_init);
  perf_maps_.copy_new_lines();
  events_.set_enabled(
      [](const EventPlan::Part& part) {
        return part.role != EventPlan::Role::large_dumps && part.attr.enable_on_exec == 0;
      },
      true);
  start_time = monotonic_time();
  if (command_ != nullptr) command_->release();
  if (request_.weighs_waits) add_blocked_threads(start_time);
}

// No round may end meanwhile, since these records are older than those around them.
void KernelSource::add_blocked_threads(u64 start) {
  std::set<i32> have_switched;
  pump_.listeners.on_switch = [&have_switched](i32 tid) { have_switched.insert(tid); };
  std::size_t without_stack = 0;
  for (const auto& [tid, status] : events_.threads()) {
    const auto thread = BlockedThread::inspect(tid);
    pump_.drain();
    if (!thread || have_switched.contains(tid)) continue;
    write(thread->records(plan_, start));
    without_stack += thread->has_stack() ? 0 : 1;
  }
  pump_.listeners.on_switch = {};
  if (without_stack > 0)
    messages_.warn(fmt::format(
        "cannot read the stacks of {} that already waited; that needs root, CAP_SYS_PTRACE or "
        "sysctl kernel.yama.ptrace_scope=0",
        counted(without_stack, "thread")));
}

// Announces the jitdump as a runtime does, with an MMAP record for the file. The record uses
// address 1, where no real map can be.
void KernelSource::announce_jitdump(i32 pid, const std::string& path, u64 time) const {
  formats::MmapRecord map;
  map.pid = map.tid = pid;
  map.start = map.size = 1;
  map.protection = formats::MmapRecord::kRead;
  map.path = path;
  write(map.encode(plan_.trailer({.pid = pid, .tid = pid, .time = time, .cpu = 0})));
}

int KernelSource::poll_timeout_ms() const {
  if (events_.has_recent_changes()) return 1;
  return pump_.may_grow_dumps() || pump_.listeners.on_start || perf_maps_.is_following() ? 10 : 100;
}

// Returns whether it stopped because the command has ended.
bool KernelSource::follow() {
  std::vector<pollfd> watched{{interrupted_.get(), POLLIN, 0},
                              {command_ != nullptr ? command_->end_descriptor() : -1, POLLIN, 0}};
  for (const RingBuffer& ring : events_.rings()) watched.push_back({ring.descriptor(), POLLIN, 0});
  // A reader passes records on only at the end of the round after theirs.
  for (bool had_records = true; watched[0].revents == 0 && watched[1].revents == 0;) {
    if (::poll(watched.data(), watched.size(), poll_timeout_ms()) < 0 && errno != EINTR)
      formats::throw_errno("cannot wait for records");
    events_.repeat_changes();
    const bool has_records = pump_.drain();
    perf_maps_.copy_new_lines();
    if (std::exchange(had_records, has_records) || has_records)
      write_mark(formats::RecordType::finished_round);
    pump_.resize_dumps();
    if (command_ == nullptr && !has_records && request_.attaches() && events_.have_tasks_exited())
      break;
  }
  return watched[1].revents != 0;
}

void KernelSource::end() {
  pump_.stop();
  end_time = monotonic_time();
  pump_.drain();
  perf_maps_.copy_new_lines();
  const Buffer trailer = plan_.trailer({.pid = 0, .tid = 0, .time = end_time, .cpu = 0});
  // The kernel reports lost records only with the next record that fits, so report the rest here.
  // Unfinished waits are counted up to the last record, so always write one when weighing waits.
  if (const u64 lost = events_.lost_records(); lost > pump_.reported_losses()) {
    auto record = formats::begin_record(formats::RecordType::lost);
    record.put(plan_.events[0].ids[0]).put(lost - pump_.reported_losses());
    write(formats::finish_record(record.put_bytes(trailer)));
  } else if (request_.weighs_waits) {
    auto record = formats::begin_record(formats::RecordType::lost_samples);
    write(formats::finish_record(record.put(u64{0}).put_bytes(trailer)));
  }
  write_mark(formats::RecordType::finished_round);
}

void KernelSource::write_mark(formats::RecordType type) const {
  auto record = formats::begin_record(type);
  write(formats::finish_record(record));
}

void KernelSource::write(Bytes bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::write(pipe_.get(), bytes.data(), bytes.size());
    if (count >= 0) {
      bytes = bytes.subspan(static_cast<std::size_t>(count));
      continue;
    }
    if (errno == EPIPE) throw ReaderGone();
    if (errno != EAGAIN && errno != EINTR) formats::throw_errno("cannot pass records on");
    std::array<pollfd, 2> watched{{{pipe_.get(), POLLOUT, 0}, {abandoned_.get(), POLLIN, 0}}};
    ::poll(watched.data(), watched.size(), -1);
    if (watched[1].revents != 0) throw ReaderGone();
  }
}

}  // namespace pipex::pipeline
