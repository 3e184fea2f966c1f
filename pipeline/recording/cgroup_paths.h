#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <mutex>
#include <string>
#include <utility>

#include "formats/bytes.h"

namespace pipex::pipeline {

// Maps a recording's cgroup IDs to paths. A container host creates cgroups without limit, and no
// record reports their removal, so paths that have not been looked up for a long time are dropped.
class CgroupPaths {
 public:
  void add(u64 id, std::string path) {
    const std::lock_guard lock(mutex_);
    constexpr u64 kMostBytes = kMiB, kBytesOfEntry = 96;
    if (recent_bytes_ > kMostBytes) {
      older_ = std::exchange(recent_, {});
      recent_bytes_ = 0;
    }
    recent_bytes_ += kBytesOfEntry + path.size();
    recent_[id] = std::move(path);
  }
  // Empty if it is not known. Safe from any thread.
  std::string find(u64 id) {
    const std::lock_guard lock(mutex_);
    if (const auto found = recent_.find(id); found != recent_.end()) return found->second;
    const auto old = older_.find(id);
    if (old == older_.end()) return {};
    add(id, old->second);
    return recent_[id];
  }

 private:
  std::recursive_mutex mutex_;
  boost::unordered_flat_map<u64, std::string> recent_, older_;
  u64 recent_bytes_ = 0;
};

}  // namespace pipex::pipeline
