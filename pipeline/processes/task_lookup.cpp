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

CpuMode TaskLookup::mode_of_address(const Event& sample, const AddressSpace& user_maps,
                                    u64 address) {
  const bool is_guest = formats::is_guest(sample.mode());
  const CpuMode kernel = is_guest ? CpuMode::guest_kernel : CpuMode::kernel;
  const bool is_in_kernel =
      user_maps.find(address) == nullptr &&
      (address >> 63 != 0 ||
       (address != 0 &&
        machine_of(sample, kernel).kernel_space_of(address).find(address) != nullptr));
  return is_in_kernel ? kernel : is_guest ? CpuMode::guest_user : CpuMode::user;
}

}  // namespace pipex::pipeline
