#include "pipeline/recorder/perf_defaults.h"

#include <fmt/core.h>
#include <linux/capability.h>
#include <re2/re2.h>
#include <sys/resource.h>
#include <unistd.h>
#include <algorithm>
#include <bit>

#include "pipeline/io/files.h"

namespace pipex::pipeline {
namespace {
// After a colon come modifiers, or else the name of a tracepoint or the address of a breakpoint.
bool has_tracepoint(const PerfFlags& flags) {
  return std::ranges::any_of(flags.values_of("event"), [](std::string list) {
    RE2::GlobalReplace(&list, R"(/[^/]*/|:[ukhpPGHSDIWebR]+\b)", "");
    return list.find(':') != std::string::npos;
  });
}

std::vector<PerfFlags::Flag> events_for_waits(const PerfFlags& flags) {
  std::vector<PerfFlags::Flag> events;
  const bool has_rate = flags.has({"freq", "count"});
  if (!flags.has_event("(cpu|task)-clock|cycles"))
    events.push_back(
        {"event",
         {"-e", has_tracepoint(flags) && !has_rate ? "cpu-clock/freq=999/" : "cpu-clock"}});
  if (!flags.has_event(R"(\b(context-switches|cs|sched_switch)/period=1/)") &&
      (has_rate || !flags.has_event(R"(sched_switch($|[^/]))")))
    events.push_back({"event", {"-e", "context-switches/period=1/"}});
  return events;
}

// Root in a container has no such right, or has it only in its own user namespace.
bool may_lock_any_memory() {
  u64 capabilities = 0;
  RE2::PartialMatch(read_small_file("/proc/self/status"), R"(CapEff:\s*(\w+))",
                    RE2::Hex(&capabilities));
  return (capabilities >> CAP_IPC_LOCK & 1) != 0 &&
         read_small_file("/proc/self/uid_map").find("4294967295") != std::string::npos;
}
}  // namespace

PerfFlags with_tracepoints(PerfFlags flags, const std::vector<std::string>& names) {
  // A rate would apply to them too, and older versions of perf take no period for one tracepoint.
  if (flags.has({"freq", "count", "cgroup"}) ||
      (flags.has({"event", "pfm-events"}) && !has_tracepoint(flags)))
    return flags;
  if (!names.empty() && !flags.has_event("(cpu|task)-clock|cycles"))
    flags.given.push_back({"event", {"-e", "cpu-clock/freq=999/"}});
  for (const std::string& name : names) {
    if (!flags.has_event(name)) flags.given.push_back({"event", {"-e", name}});
  }
  return flags;
}

PerfFlags with_defaults(const PerfFlags& flags, Weighing weighing) {
  std::vector<PerfFlags::Flag> all = flags.given;
  if (weighs_waits(weighing)) {
    // perf gives a cgroup to the events before it, and a list of them one to each.
    const std::vector<PerfFlags::Flag> events = events_for_waits(flags);
    const std::vector<std::string> cgroups = flags.values_of("cgroup");
    if (!events.empty() && !cgroups.empty() &&
        (cgroups.size() > 1 || cgroups[0].find(',') != std::string::npos))
      throw std::runtime_error(
          fmt::format("--{} takes only one cgroup with -G", name_of(weighing)));
    all.insert(cgroups.empty() ? all.end() : all.begin(), events.begin(), events.end());
  } else if (flags.has({"cgroup"}) && !flags.has({"event", "pfm-events"})) {
    all.insert(all.begin(), {"event", {"-e", "cpu-clock"}});
  }
  if (weighing != Weighing::periods && !flags.has({"switch-events"}))
    all.push_back({"switch-events", {"--switch-events"}});
  // A rate would make perf skip hits of a tracepoint. An odd one keeps out of step with timers.
  if (!flags.has({"freq", "count"}) && !has_tracepoint(flags))
    all.push_back({"freq", {"-F", "999"}});
  if (!flags.has({"call-graph", "call-graph-on", "branch-any", "branch-filter"}))
    all.push_back(
        {"call-graph",
         {"--call-graph",
          weighs_waits(weighing) || flags.has({"all-cpus"}) ? "dwarf,8192" : "dwarf,16384"}});
  if (!flags.has({"clockid"})) all.push_back({"clockid", {"-k", "mono"}});
  return {all};
}

// Stack dumps fill perf's usual 512 KiB in a few milliseconds. Each user may lock that much beyond
// the process's limit, but another recording may have taken it.
u64 lockable_buffer_size() {
  constexpr u64 kUsual = 512 * kKiB, kForEachCpu = 32 * kMiB, kForAll = 256 * kMiB;
  rlimit lockable{};
  ::getrlimit(RLIMIT_MEMLOCK, &lockable);
  const auto cpus = static_cast<u64>(std::max(1L, ::sysconf(_SC_NPROCESSORS_CONF)));
  // A buffer has one page more than its size.
  const u64 allowed =
      may_lock_any_memory() ? kForAll : std::max<u64>(lockable.rlim_cur / cpus, 1) - 1;
  return std::bit_floor(std::max(kUsual, std::min({kForEachCpu, kForAll / cpus, allowed})));
}

}  // namespace pipex::pipeline
