#include "pipeline/recorder/open_events.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <bit>
#include <thread>

#include "formats/errors.h"
#include "pipeline/io/this_machine.h"
#include "pipeline/recorder/open_event.h"
#include "pipeline/recorder/perf_defaults.h"
#include "pipeline/recorder/proc_files.h"

namespace pipex::pipeline {
namespace {
using PartRole = EventPlan::Role;

std::set<i32> cpus_to_record(const RecordRequest& request, Messages& messages) {
  std::set<i32> online = online_cpus();
  if (request.cpus.empty()) return online;
  std::erase_if(online, [&request](i32 cpu) { return !request.cpus.contains(cpu); });
  if (online.empty()) throw std::runtime_error("none of the CPUs that -C names is online");
  if (const std::size_t others = request.cpus.size() - online.size(); others > 0)
    messages.warn(fmt::format("-C names {} that cannot be recorded, being offline or absent",
                              counted(others, "CPU")));
  return online;
}

// The command has been forked already, and keeps its own limit.
u64 raise_descriptor_limit() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
  return limit.rlim_max;
}

// As `read` gives them. An older kernel leaves out the second.
struct EventTotals {
  u64 count = 0, lost = 0;
};

EventTotals totals_of(const OpenEvents::Opened& opened) {
  EventTotals totals;
  return ::read(opened.file.get(), &totals, sizeof(totals)) > 0 ? totals : EventTotals();
}

// Whether its thread, and all that have inherited it, have exited.
bool has_no_tasks(const OpenEvents::Opened& opened) {
  pollfd watched{opened.file.get(), 0, 0};
  return ::poll(&watched, 1, 0) == 1 && (watched.revents & POLLHUP) != 0;
}

}  // namespace

OpenEvents::OpenEvents(const RecordRequest& request, const EventPlan& plan, i32 command,
                       MemoryBudget& budget, Messages& messages)
    : plan_(plan), sampled_cpus_(cpus_to_record(request, messages)), charge_(budget, Owner::input) {
  const u64 most_descriptors = raise_descriptor_limit();
  open_rings(request, budget);
  ThreadLister lister(request.pids);
  std::set<i32> threads = lister.new_threads();
  threads.insert(request.tids.begin(), request.tids.end());
  const std::size_t count = std::max<std::size_t>(threads.size(), 1);
  has_large_dumps_ = has_large_dumps_ && request.may_grow_dumps &&
                     count * rings_.size() * plan.parts.size() < most_descriptors / 2;
  if (request.attaches()) {
    attach(request, lister, std::move(threads));
    track_whole_processes(request, most_descriptors, messages);
  } else {
    keep(open_for(request.is_system_wide ? kAllTasks : command));
  }
  if (plan.other_wakers) keep(open_for(kAllTasks, EventPlan::Scope::machine));
}

void OpenEvents::open_rings(const RecordRequest& request, MemoryBudget& budget) {
  constexpr u64 kLeast = 64 * kKiB, kLeastForLargeDumps = 512 * kKiB, kUsual = 8 * kMiB;
  const std::set<i32> cpus = online_cpus();
  if (request.buffer_size != 0 && request.buffer_size < u64{2} * request.dump_size)
    throw std::runtime_error("-m must leave room for at least two stack dumps");
  // Switches can come a hundred times as often as the samples of a clock.
  u64 size = std::min({lockable_buffer_size(), request.weighs_waits ? 4 * kUsual : kUsual,
                       std::bit_floor(budget.quota(quotas::kRingBuffers) / sampled_cpus_.size())});
  size = request.buffer_size != 0 ? request.buffer_size : std::max(size, 4 * kLeast);
  const auto for_tracking = [&size] { return std::min(size, u64{4 * kLeast}); };
  for (auto cpu = cpus.begin(); cpu != cpus.end();) {
    if (auto ring = RingBuffer::open(*cpu, sampled_cpus_.contains(*cpu) ? size : for_tracking())) {
      rings_.push_back(std::move(*ring));
      ++cpu;
      continue;
    }
    if (request.buffer_size != 0 || size == kLeast)
      throw std::runtime_error(
          fmt::format("cannot lock {} KiB for each CPU's buffer; raise `ulimit -l` or sysctl "
                      "kernel.perf_event_mlock_kb, or run with CAP_IPC_LOCK",
                      size / kKiB));
    rings_.clear();
    cpu = cpus.begin();
    size /= 2;
  }
  if (request.buffer_size == 0)
    charge_.set((size - for_tracking()) * sampled_cpus_.size() + for_tracking() * rings_.size());
  has_large_dumps_ = size >= kLeastForLargeDumps;
  const bool has_counters = std::ranges::any_of(plan_.parts, [](const EventPlan::Part& part) {
    return part.attr.type == PERF_TYPE_HARDWARE;
  });
  for (const RingBuffer& ring : rings_)
    core_pmus_.push_back(has_counters ? core_pmu_of(ring.cpu()) : std::nullopt);
}

// A thread that starts during the attach inherits only the events that its parent has by then. So
// attach to new threads too, until none appear or the passes and time run out; any left should have
// inherited their events. A chain of threads that each start the next and exit within a millisecond
// takes many passes to catch.
void OpenEvents::attach(const RecordRequest& request, ThreadLister& lister, std::set<i32> threads) {
  constexpr int kLeastPasses = 8, kMostPauses = 3;
  const u64 deadline = monotonic_time() + 200 * kMillisecond;
  for (const auto& [kind, ids] : {std::pair("process", &request.pids), {"thread", &request.tids}}) {
    for (const i32 id : *ids) {
      if (!status_of(id)) throw std::runtime_error(fmt::format("there is no {} {}", kind, id));
    }
  }
  std::map<i32, std::vector<Opened>> attached;
  int pauses = 0;
  for (int pass = 0; !threads.empty() && (pass < kLeastPasses || monotonic_time() < deadline);
       ++pass) {
    may_have_duplicates_ = pass > 0;
    for (const i32 tid : threads) {
      const auto status = status_of(tid);
      if (auto events = status ? open_for(tid) : std::vector<Opened>(); !events.empty()) {
        threads_.emplace(tid, *status);
        attached.emplace(tid, std::move(events));
      }
    }
    threads = lister.new_threads();
    // One that is just being created may have inherited nothing, and is not listed yet.
    if (threads.empty() && ++pauses <= kMostPauses) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
      threads = lister.new_threads();
    }
    // Close the events of threads that have exited with no task left that inherited their last
    // event. Any inherited sets are incomplete, and would only slow the program down.
    std::erase_if(attached, [this](const auto& thread) {
      return has_no_tasks(thread.second.back()) && threads_.erase(thread.first) > 0;
    });
  }
  if (threads_.empty()) throw std::runtime_error("the tasks to record have exited");
  for (auto& [tid, events] : attached) keep(std::move(events));
  late_threads_ = std::move(threads);
}

// A thread that starts meanwhile may get the event twice. A map that is added twice does no harm.
void OpenEvents::track_whole_processes(const RecordRequest& request, u64 most_descriptors,
                                       Messages& messages) {
  constexpr int kMostPasses = 8;
  std::set<i32> pids;
  for (const auto& [tid, status] : threads_) {
    if (request.tids.contains(tid) && !request.pids.contains(status.pid)) pids.insert(status.pid);
  }
  ThreadLister lister(pids);
  std::set<i32> threads = lister.new_threads();
  for (int pass = 0; pass < kMostPasses && !threads.empty(); ++pass) {
    // The other half is for the files that the recording maps.
    if (opened_.size() + threads.size() * rings_.size() > most_descriptors / 2)
      return messages.warn(
          "there are too few descriptors to see what other threads load, so such libraries may "
          "have wrong symbols or none; raise `ulimit -Hn`");
    for (const i32 tid : threads) keep(open_for(tid, EventPlan::Scope::whole_processes));
    threads = lister.new_threads();
  }
}

void OpenEvents::keep(std::vector<Opened> events) {
  for (Opened& event : events) opened_.emplace(u64{event.id}, std::move(event));
}

std::vector<OpenEvents::Opened> OpenEvents::open_for(i32 tid, EventPlan::Scope scope) {
  std::vector<Opened> events;
  u32 stream = 0;
  for (const EventPlan::Part& part : plan_.parts) {
    if (part.role == PartRole::large_dumps && !has_large_dumps_) continue;
    for (std::size_t ring = 0; ring < rings_.size(); ++ring, ++stream) {
      const bool is_sampled = sampled_cpus_.contains(rings_[ring].cpu());
      if (part.scope != scope || (!is_sampled && part.role != PartRole::tracking)) continue;
      // With several kinds of core, a generic event says in its upper half which it is for.
      perf_event_attr attr = part.attr;
      if (attr.type == PERF_TYPE_HARDWARE) attr.config |= u64{core_pmus_[ring].value_or(0)} << 32;
      UniqueFd file = open_event(attr, tid, rings_[ring].cpu());
      if (!file && attr.config != part.attr.config)
        file = open_event(part.attr, tid, rings_[ring].cpu());
      if (!file && errno == ESRCH) return {};
      if (!file && errno == ENODEV && tid == kAllTasks) continue;  // The CPU has gone offline.
      if (!file) refuse_event(errno, plan_.events[part.event].name, part.attr, tid);
      u64 id = 0;
      if (::ioctl(file.get(), PERF_EVENT_IOC_SET_OUTPUT, rings_[ring].descriptor()) != 0 ||
          ::ioctl(file.get(), PERF_EVENT_IOC_ID, &id) != 0)
        formats::throw_errno("cannot give an event its buffer");
      if (part.role == PartRole::tracking && part.attr.enable_on_exec == 0)
        ::ioctl(file.get(), PERF_EVENT_IOC_ENABLE, 0);
      events.push_back({std::move(file), id, &part, stream});
    }
  }
  return events;
}

const OpenEvents::Opened* OpenEvents::find(u64 id) const {
  const auto found = opened_.find(id);
  return found == opened_.end() ? nullptr : &found->second;
}

// The kernel does the same to the copies that tasks have inherited.
void OpenEvents::set_state(const EventPlan::Part& part, bool is_enabled) const {
  for (const auto& [id, event] : opened_) {
    if (event.part == &part)
      ::ioctl(event.file.get(), is_enabled ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
  }
}

void OpenEvents::set_enabled(const std::function<bool(const EventPlan::Part&)>& is_chosen,
                             bool is_enabled) {
  for (const EventPlan::Part& part : plan_.parts) {
    if (!is_chosen(part)) continue;
    set_state(part, is_enabled);
    const u64 now = monotonic_time();
    if (part.attr.inherit != 0) recent_changes_[&part] = {is_enabled, now, now + kMillisecond};
  }
}

// On a busy machine, the thread that creates another may wait long for a CPU. So the delay doubles.
void OpenEvents::repeat_changes() {
  const u64 now = monotonic_time();
  for (auto& [part, change] : recent_changes_) {
    if (now < change.repeat_at) continue;
    set_state(*part, change.is_enabled);
    change.repeat_at = now + (now - change.made_at);
  }
  std::erase_if(recent_changes_, [](const auto& recent) {
    constexpr u64 kLongestDelay = 100 * kMillisecond;
    return recent.second.repeat_at - recent.second.made_at > kLongestDelay;
  });
}

bool OpenEvents::have_tasks_exited() const {
  return std::ranges::all_of(opened_, [](const auto& entry) {
    return entry.second.stream != 0 || has_no_tasks(entry.second);
  });
}

u64 OpenEvents::lost_records() const {
  u64 lost = 0;
  for (const auto& [id, opened] : opened_) lost += totals_of(opened).lost;
  return lost;
}

u64 OpenEvents::count_of(u16 event) const {
  u64 count = 0;
  for (const auto& [id, opened] : opened_) {
    if (opened.part->event == event) count += totals_of(opened).count;
  }
  return count;
}

}  // namespace pipex::pipeline
