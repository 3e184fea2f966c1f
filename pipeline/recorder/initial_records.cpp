#include "pipeline/recorder/initial_records.h"

#include <fmt/core.h>
#include <re2/re2.h>
#include <unistd.h>

#include "formats/perf/file_header.h"
#include "formats/perf/topology.h"
#include "formats/perf/tracepoints.h"
#include "formats/text/lines.h"
#include "formats/text/numbers.h"
#include "formats/text/symbol_lists.h"
#include "pipeline/io/files.h"
#include "pipeline/io/this_machine.h"
#include "pipeline/recorder/proc_files.h"

namespace pipex::pipeline {
namespace {
using formats::FieldWriter;

formats::CpuTopology running_topology(u32 cpu_count) {
  formats::CpuTopology topology;
  for (u32 cpu = 0; cpu < cpu_count; ++cpu) {
    const auto value_of = [cpu](const char* name) {
      return std::string(formats::trimmed(
          read_small_file(fmt::format("/sys/devices/system/cpu/cpu{}/topology/{}", cpu, name))));
    };
    for (const auto& [lists, name] : {std::pair(&topology.sockets, "core_siblings_list"),
                                      {&topology.cores, "thread_siblings_list"}}) {
      const std::string list = value_of(name);
      if (!list.empty() && !contains(*lists, list)) lists->push_back(list);
    }
    topology.cpus.push_back(
        {.core = formats::parse_number<i32>(value_of("core_id")).value_or(-1),
         .socket = formats::parse_number<i32>(value_of("physical_package_id")).value_or(-1)});
  }
  return topology;
}

std::vector<std::pair<u32, Buffer>> machine_features() {
  namespace feature = formats::feature;
  const auto text = [](std::string_view value) {
    return FieldWriter().put_sized_text(value).take();
  };
  const std::set<i32> online = online_cpus();
  const auto cpu_count = static_cast<u32>(*online.rbegin() + 1);
  std::string model;
  RE2::PartialMatch(read_small_file("/proc/cpuinfo"), R"(model name\s*: (.*))", &model);
  const auto memory_kib = static_cast<u64>(::sysconf(_SC_PHYS_PAGES) * ::getpagesize()) / kKiB;
  // The command's words stay out, since they may hold a password.
  return {{feature::kHostname, text(running_host_name())},
          {feature::kOsRelease, text(running_kernel_release())},
          {feature::kArch, text(running_architecture())},
          {feature::kCpuCount,
           FieldWriter().put(cpu_count).put(static_cast<u32>(online.size())).take()},
          {feature::kCpuDescription, text(model)},
          {feature::kTotalMemory, FieldWriter().put(memory_kib).take()},
          {feature::kCommandLine,
           FieldWriter().put(u32{2}).put_sized_text("pipex").put_sized_text("record").take()},
          {feature::kCpuTopology, running_topology(cpu_count).encode()},
          {feature::kClockData, FieldWriter()
                                    .put(u32{1})
                                    .put(u32{CLOCK_MONOTONIC})
                                    .put(time_on(CLOCK_REALTIME))
                                    .put(time_on(CLOCK_MONOTONIC))
                                    .take()}};
}

// Once the first thread has exited, only the others show the maps, and each only while it lives. A
// map that is added twice does no harm.
void add_code_maps(const EventPlan& plan, i32 pid, const AddRecord& add) {
  constexpr int kMostPasses = 100;
  const Buffer trailer = plan.trailer({.pid = pid, .tid = pid, .cpu = 0});
  const auto add_map = [&](formats::MmapRecord map) {
    map.pid = map.tid = pid;
    if ((map.protection & formats::MmapRecord::kExecute) != 0) add(map.encode(trailer));
  };
  ThreadLister lister({pid});
  std::set<i32> threads{pid};
  for (int pass = 0; pass < kMostPasses && !threads.empty(); ++pass) {
    if (std::ranges::any_of(threads, [&](i32 tid) { return for_each_map(tid, add_map); })) return;
    threads = lister.new_threads();
  }
}
}  // namespace

void add_stream_header(const EventPlan& plan, const AddRecord& add) {
  add(formats::Preamble().encode());
  for (const formats::EventDescription& event : plan.events)
    add(formats::AttrRecord{event.attr, event.ids}.encode());
  auto features = machine_features();
  features.emplace_back(formats::feature::kEventDescriptions,
                        formats::encode_event_descriptions(plan.events));
  features.emplace_back(formats::feature::kEndMarker, Buffer());
  for (const auto& [number, body] : features) {
    FieldWriter record = formats::begin_record(formats::RecordType::feature);
    if (record.put(u64{number}).put_bytes(body).size() <= formats::kMaxRecordSize)
      add(formats::finish_record(record));
  }
  if (!plan.tracing_data.empty()) add(formats::Tracepoints::encode_record(plan.tracing_data));
}

void add_kernel_maps(const EventPlan& plan, bool with_bpf, const AddRecord& add) {
  // Finding the end of the kernel's code would mean reading all of kallsyms, which takes 0.1 s.
  constexpr u64 kImageSize = 128 * kMiB, kLastProgramSize = 8 * kKiB;
  const auto add_map = [&](std::string_view name, u64 start, u64 size, u64 offset) {
    formats::MmapRecord map;
    map.mode = formats::CpuMode::kernel;
    map.pid = -1;
    std::tie(map.path, map.start, map.size, map.file_offset) = std::tie(name, start, size, offset);
    add(map.encode(plan.trailer({.pid = -1, .tid = 0, .cpu = 0})));
  };
  std::string reference;
  u64 text = 0;
  u64 first_program = ~u64{0};
  u64 last_program = 0;
  for_each_line_of("/proc/kallsyms", [&](std::string_view line) {
    const auto symbol = formats::KallsymsLine::parse(line);
    if (symbol && reference.empty() && (symbol->name == "_text" || symbol->name == "_stext"))
      std::tie(reference, text) = std::pair(symbol->name, symbol->address);
    if (symbol && symbol->module == "[bpf]") {
      first_program = std::min(first_program, symbol->address);
      last_program = std::max(last_program, symbol->address);
    }
    return reference.empty() || with_bpf;
  });
  // Addresses are zero for a user who may not see them.
  add_map("[kernel.kallsyms]" + reference, text, text != 0 ? kImageSize : 0, text);
  // Programs and modules lie among each other, and a later map replaces an earlier one.
  if (last_program != 0)
    add_map("[bpf]", first_program, last_program + kLastProgramSize - first_program, 0);
  for_each_line_of("/proc/modules", [&](std::string_view line) {
    // The name, size, reference count, users, state and address.
    const auto words = formats::split(line, " ");
    const u64 start = words.size() > 5 ? formats::parse_hex(words[5]).value_or(0) : 0;
    if (start != 0)
      add_map(fmt::format("[{}]", words[0]), start,
              formats::parse_number<u64>(words[1]).value_or(0), 0);
    return true;
  });
}

void add_running_process(const EventPlan& plan, i32 pid,
                         const std::map<i32, TaskStatus>& only_threads, const AddRecord& add) {
  // Include attached threads that have since exited, because their children inherited their comm.
  std::set<i32> all = threads_of(pid);
  for (const auto& [tid, status] : only_threads) {
    if (status.pid == pid) all.insert(tid);
  }
  std::vector<i32> threads{pid};  // The first thread comes first, whatever its number.
  std::ranges::remove_copy(all, std::back_inserter(threads), pid);
  for (const i32 tid : threads) {
    auto status = status_of(tid);
    if (!status && only_threads.contains(tid)) status = only_threads.at(tid);
    if (!status) continue;
    // A reader expects samples of each thread that is named here.
    const bool is_recorded = only_threads.empty() || only_threads.contains(tid);
    if (!is_recorded && tid != pid) continue;
    const Buffer trailer = plan.trailer({.pid = pid, .tid = tid, .cpu = 0});
    const i32 parent = tid == pid ? status->parent_pid : pid;
    add(formats::TaskRecord{pid, parent, tid, parent, true}.encode(trailer));
    if (is_recorded) add(formats::CommRecord{pid, tid, false, status->name}.encode(trailer));
    if (tid == pid) add_code_maps(plan, pid, add);
  }
}

}  // namespace pipex::pipeline
