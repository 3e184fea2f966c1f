#include "stages/file_opener.h"

namespace pipex::stages {
void FileOpener::on_batch(const pipeline::Batch& batch) {
  const auto& tally = parts_.recording.tally;
  const u64 maps = tally.of(formats::RecordType::mmap) + tally.of(formats::RecordType::mmap2);
  if (!parts_.recording.origin.is_live || maps_seen_ == maps) return Stage::on_batch(batch);
  for (const auto& event : batch.events) {
    if (!event.is_map()) continue;
    ++maps_seen_;
    const auto lock = parts_.budget.lock_evictable();
    const auto map = formats::MmapRecord::decode(event.bytes());
    if (formats::is_user(map.mode) && (map.protection & formats::MmapRecord::kExecute) != 0)
      parts_.finder.open_early(*parts_.dsos.of_map(map, parts_.tasks.machine_of_record(event).id(),
                                                   parts_.finder.time_of(map, event.time)));
  }
  Stage::on_batch(batch);
}
}  // namespace pipex::stages
