#include "pipeline/recorder/event_plan.h"

#include <fmt/core.h>

#include "formats/perf/trace_fields.h"
#include "formats/perf/tracepoints.h"
#include "pipeline/recorder/open_event.h"
#include "pipeline/recorder/scheduler_tracepoints.h"

namespace pipex::pipeline {
namespace {

// What all attrs share, so that their records end alike.
perf_event_attr common_attr(const RecordRequest& request) {
  perf_event_attr attr = dummy_attr();
  attr.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
  if (request.is_system_wide || !request.cpus.empty()) attr.sample_type |= PERF_SAMPLE_CPU;
  attr.sample_id_all = 1;
  attr.inherit = request.is_system_wide || (request.pids.empty() && !request.tids.empty()) ? 0 : 1;
  attr.enable_on_exec = request.is_system_wide || request.attaches() ? 0 : 1;
  // Since Linux 6.0, an event also counts the records that are lost at the very end.
  attr.read_format = formats::read_format::kLost;
  if (!open_event(attr, kThisThread, kAllCpus)) attr.read_format = 0;
  return attr;
}

u64 allowed_frequency(u64 wanted, Messages& messages) {
  const auto highest = static_cast<u64>(perf_setting("max_sample_rate").value_or(100'000));
  if (wanted > highest && wanted != RecordRequest::kHighestFrequency)
    messages.warn(fmt::format(
        "recording {} samples a second, which is all that kernel.perf_event_max_sample_rate allows",
        highest));
  return std::min(wanted, highest);
}

perf_event_attr sampling_attr(perf_event_attr attr, const RecordRequest::Event& event,
                              const RecordRequest& request, Messages& messages) {
  attr.type = event.type;
  attr.config = event.config;
  attr.exclude_user = event.excludes_user ? 1 : 0;
  attr.exclude_kernel = attr.exclude_callchain_kernel = event.excludes_kernel ? 1 : 0;
  attr.exclude_hv = event.excludes_user || event.excludes_kernel ? 1 : 0;
  attr.exclude_guest = 1;
  attr.sample_type |= PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN;
  attr.sample_max_stack =
      static_cast<u16>(std::min<i64>(perf_setting("max_stack").value_or(0), 4096));
  attr.sample_period = event.period;
  // Set PERF_SAMPLE_PERIOD only in frequency mode. With a fixed period, it makes the kernel sample
  // every occurrence of a software event.
  if (event.period == 0) {
    attr.freq = 1;
    attr.sample_freq = allowed_frequency(event.frequency, messages);
    attr.sample_type |= PERF_SAMPLE_PERIOD;
  }
  // The samples of threads that already wait need these fields, also under -g.
  const bool describes_waiting_threads = request.weighs_waits && request.attaches() &&
                                         event.type == PERF_TYPE_SOFTWARE &&
                                         event.config == PERF_COUNT_SW_CONTEXT_SWITCHES;
  if (request.dump_size > 0 || (describes_waiting_threads && user_register_mask() != 0)) {
    attr.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    attr.sample_regs_user = user_register_mask();
    attr.sample_stack_user = request.dump_size;
  }
  return attr;
}

// Gives up what the kernel refuses, as perf does. Returns the event's name.
std::string fit_to_kernel(perf_event_attr& attr, const RecordRequest::Event& event,
                          Messages& messages) {
  std::string name = event.name;
  while (!open_event(attr, kThisThread, kAllCpus)) {
    const int error = errno;
    const bool is_denied = error == EACCES || error == EPERM;
    if (is_denied && attr.exclude_kernel == 0 && attr.exclude_user == 0) {
      attr.exclude_kernel = attr.exclude_hv = attr.exclude_callchain_kernel = 1;
      name = name.substr(0, name.find(':'));
      name += name.find('/') == std::string::npos ? ":u" : "u";
    } else if (!is_denied && attr.type == PERF_TYPE_HARDWARE &&
               attr.config == PERF_COUNT_HW_CPU_CYCLES) {
      attr.type = PERF_TYPE_SOFTWARE;
      attr.config = PERF_COUNT_SW_CPU_CLOCK;
      name.replace(0, name.find_first_of(":/"), "cpu-clock");
      if (!event.is_default)
        messages.warn("this machine cannot sample cycles, so cpu-clock is recorded");
    } else {
      refuse_event(error, event.name, attr, kThisThread);
    }
  }
  return name;
}

bool happens_only_in_kernel(const perf_event_attr& attr) {
  return attr.type == PERF_TYPE_SOFTWARE && (attr.config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
                                             attr.config == PERF_COUNT_SW_CPU_MIGRATIONS ||
                                             attr.config == PERF_COUNT_SW_CGROUP_SWITCHES);
}

perf_event_attr with_tracking(perf_event_attr attr) {
  attr.mmap = attr.mmap2 = attr.comm = attr.comm_exec = attr.task = 1;
  return attr;
}

formats::Attr described(const perf_event_attr& attr) {
  formats::FieldReader reader(std::as_bytes(std::span(&attr, 1)));
  return formats::Attr::decode(reader, false);
}

}  // namespace

EventPlan::EventPlan(const RecordRequest& request, Messages& messages) {
  const perf_event_attr common = common_attr(request);
  perf_event_attr tracking = with_tracking(common);
  // BPF programs that are loaded meanwhile, since Linux 5.1.
  tracking.ksymbol = request.is_system_wide ? 1 : 0;
  if (tracking.ksymbol != 0 && !open_event(tracking, kThisThread, kAllCpus)) tracking.ksymbol = 0;
  parts.push_back({tracking, Role::tracking, 0});
  if (!request.tids.empty()) {
    perf_event_attr maps = common;
    maps.mmap = maps.mmap2 = maps.inherit = 1;
    parts.push_back({maps, Role::tracking, 0, Scope::whole_processes});
  }
  for (const RecordRequest::Event& event : request.events) {
    perf_event_attr attr = sampling_attr(common, event, request, messages);
    const std::string name = fit_to_kernel(attr, event, messages);
    if (attr.exclude_kernel != 0 && !event.excludes_kernel && !request.weighs_waits &&
        happens_only_in_kernel(attr))
      messages.warn(
          fmt::format("{} gives no samples, since it happens in the kernel; record as root or "
                      "after `sudo sysctl kernel.perf_event_paranoid=1`",
                      event.name));
    add_event(attr, name, request);
  }
  if (request.weighs_waits) add_wake_ups(common, request, messages);
  if (request.has_switch_records) {
    parts.push_back({common, Role::switches, 0});
    parts.back().attr.context_switch = 1;
  }
}

void EventPlan::add_wake_ups(const perf_event_attr& common, const RecordRequest& request,
                             Messages& messages) {
  const SchedulerTracepoints scheduler = SchedulerTracepoints::find();
  tracing_data = scheduler.tracing_data;
  for (const auto& [name, id, is_wake_up] : scheduler.tracepoints) {
    perf_event_attr attr = sampling_attr(
        common, {.name = name, .type = PERF_TYPE_TRACEPOINT, .config = id, .period = 1}, request,
        messages);
    attr.sample_type |= PERF_SAMPLE_RAW;
    perf_event_attr brief = attr;
    brief.sample_type &= ~u64{PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER};
    brief.sample_regs_user = brief.sample_stack_user = 0;
    brief.exclude_callchain_user = 1;
    if (!is_wake_up) brief.sample_type &= ~u64{PERF_SAMPLE_CALLCHAIN};
    add_event(is_wake_up ? attr : brief, name, request);
    const auto woken = formats::TraceField::number_named({tracing_data, 0}, id, "pid");
    if (!is_wake_up || request.is_system_wide || !woken) continue;
    brief.inherit = brief.enable_on_exec = 0;
    parts.push_back({brief, Role::other_wakers, parts.back().event, Scope::machine});
    other_wakers.emplace(described(brief), woken->offset, scheduler.tracepoints.size() > 1);
  }
}

void EventPlan::add_event(perf_event_attr attr, const std::string& name,
                          const RecordRequest& request) {
  const auto index = static_cast<u16>(events.size());
  parts.push_back({attr, Role::sampling, index});
  // No large-dump copy for these events: in frequency mode the kernel would tune the copy's period
  // from scratch, and take far too many samples.
  const bool has_bursty_rate =
      attr.freq != 0 && attr.type == PERF_TYPE_SOFTWARE && !described(attr).is_clock();
  if (request.may_grow_dumps && attr.sample_stack_user != 0 && !has_bursty_rate) {
    attr.sample_stack_user = RecordRequest::kLargestDump;
    parts.push_back({attr, Role::large_dumps, index});
    parts.back().attr.enable_on_exec = 0;
  }
  if (index == 0) {
    attr = with_tracking(attr);
    attr.context_switch = request.has_switch_records ? 1 : 0;
  }
  events.push_back({described(attr), name, {u64{index} + 1}});
  layouts.emplace_back(events.back().attr);
}

}  // namespace pipex::pipeline
