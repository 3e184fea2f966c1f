#include "pipeline/binaries/file_versions.h"

#include <algorithm>

#include "pipeline/binaries/this_machine.h"

namespace pipex::pipeline {

MapTime FileVersions::time_of(const formats::MmapRecord& map, u64 record_time) {
  constexpr std::size_t kMostPaths = 2048;
  if (map.identity.inode == 0 || !host_.is_this_one()) return {record_time};
  if (histories_.size() == kMostPaths) histories_.clear();
  History& history = histories_[std::hash<std::string_view>()(map.path)];
  if (history.checked_at == 0 ||
      (record_time != 0 && !host_.is_after(history.checked_at, record_time))) {
    history.checked_at = time_on(CLOCK_REALTIME);
    const i64 change = PooledFile::state_at(std::string(map.path)).changed_at_ns;
    if (change != 0 && change != history.changes[0]) {
      std::shift_right(history.changes.begin(), history.changes.end(), 1);
      history.changes[0] = change;
    }
  }
  for (const i64 change : history.changes) {
    if (change == 0 || !host_.is_after(change, record_time)) return {record_time, change};
  }
  return {record_time};
}

}  // namespace pipex::pipeline
