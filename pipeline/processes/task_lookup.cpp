#include "pipeline/processes/task_lookup.h"

namespace pipex::pipeline {

Machine& TaskLookup::guest_of(const formats::SampleId& id) {
  if (const auto named = recording_.guest_of(id.id)) return machines_.guest(*named);
  return machines_.guest_run_by(id.pid);
}

Machine& TaskLookup::machine_of_record(const Event& record) {
  const auto named = recording_.has_guest_ids()
                         ? recording_.guest_of(recording_.sample_id(record).id)
                         : std::nullopt;
  if (named) return machines_.guest(*named);
  if (!record.is_map() || !formats::is_guest(record.mode())) return machines_.host();
  const i32 pid = formats::MmapRecord::decode(record.bytes()).pid;
  if (record.mode() == CpuMode::guest_kernel)
    return machines_.guest(std::max(pid, Machine::kDefaultGuest));
  // `perf inject -B` gives some of the host's maps the mode of a guest's.
  return machines_.has_guests() ? machines_.guest_run_by(pid) : machines_.host();
}

}  // namespace pipex::pipeline
