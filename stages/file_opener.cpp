#include "stages/file_opener.h"

namespace pipex::stages {
void FileOpener::on_batch(const pipeline::Batch& batch) {
  const auto& tally = session_.recording.tally;
  const u64 maps = tally.of(formats::RecordType::mmap) + tally.of(formats::RecordType::mmap2);
  if (session_.recording.origin.is_live && std::exchange(maps_seen_, maps) != maps) {
    for (const auto& event : batch.events) {
      if (!event.is_map() || !formats::is_user(event.mode())) continue;
      const auto map = formats::MmapRecord::decode(event.bytes());
      if ((map.protection & formats::MmapRecord::kExecute) != 0)
        session_.dso_reader.open_early(*session_.dso_of(event, map));
    }
  }
  Stage::on_batch(batch);
}
}  // namespace pipex::stages
