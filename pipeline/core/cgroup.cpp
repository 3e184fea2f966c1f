#include "pipeline/core/cgroup.h"

#include <algorithm>
#include <fstream>
#include <limits>

#include "formats/text/lines.h"

namespace pipex::pipeline {

u64 Cgroup::least_limit(const std::string& controller, const ReadLimit& read) const {
  u64 least = std::numeric_limits<u64>::max();
  std::ifstream membership(membership_file_);
  // Each line is "NUMBER:CONTROLLERS:PATH". Version 2 lists no controllers.
  for (std::string line; std::getline(membership, line);) {
    const auto first = line.find(':');
    const auto second = line.find(':', first + 1);
    if (second == std::string::npos) continue;
    const auto names =
        formats::split(std::string_view(line).substr(first + 1, second - first - 1), ",");
    if (!names.empty() && !contains(names, controller)) continue;
    const std::string root = names.empty() ? root_ : root_ + '/' + controller;
    for (std::string path = line.substr(second + 1);; path.resize(path.rfind('/'))) {
      least = std::min(least, read(root + path).value_or(least));
      if (path.find('/') == std::string::npos) break;
    }
  }
  return least;
}

u64 Cgroup::memory_limit() const {
  return least_limit("memory", [](const std::string& directory) -> std::optional<u64> {
    u64 bytes = 0;
    if (std::ifstream(directory + "/memory.max") >> bytes) return bytes;
    if (std::ifstream(directory + "/memory.limit_in_bytes") >> bytes) return bytes;
    return std::nullopt;
  });
}

u64 Cgroup::cpu_limit() const {
  return least_limit("cpu", [](const std::string& directory) -> std::optional<u64> {
    i64 quota = 0;
    i64 period = 0;
    if (!(std::ifstream(directory + "/cpu.max") >> quota >> period)) {
      std::ifstream(directory + "/cpu.cfs_quota_us") >> quota;
      std::ifstream(directory + "/cpu.cfs_period_us") >> period;
    }
    if (quota <= 0 || period <= 0) return std::nullopt;
    return static_cast<u64>((quota + period - 1) / period);
  });
}

}  // namespace pipex::pipeline
