#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "pipeline/binaries/dso.h"
#include "pipeline/binaries/recorded_host.h"

namespace pipex::pipeline {

// A file that is overwritten in place keeps its inode, so the maps of its old and new contents look
// alike. This tells them apart by when the file changed.
class FileVersions {
 public:
  explicit FileVersions(const RecordedHost& host) : host_(host) {}

  MapTime time_of(const formats::MmapRecord& map, u64 record_time);

 private:
  struct History {
    i64 checked_at = 0;
    std::array<i64, 3> changes{};  // The latest first.
  };

  const RecordedHost& host_;
  boost::unordered_flat_map<std::size_t, History> histories_;  // By the hash of the path.
};

}  // namespace pipex::pipeline
