#pragma once

#include <functional>
#include <optional>
#include <string>

#include "formats/bytes.h"

namespace pipex::pipeline {

// The limits of this process's control group, version 1 or 2: the least of its own and its
// ancestors', or the largest number if there is none.
class Cgroup {
 public:
  explicit Cgroup(std::string membership_file = "/proc/self/cgroup",
                  std::string root = "/sys/fs/cgroup")
      : membership_file_(std::move(membership_file)), root_(std::move(root)) {}

  u64 memory_limit() const;
  // In whole CPUs, rounded up.
  u64 cpu_limit() const;

 private:
  using ReadLimit = std::function<std::optional<u64>(const std::string& directory)>;
  u64 least_limit(const std::string& controller, const ReadLimit& read) const;

  std::string membership_file_, root_;
};

}  // namespace pipex::pipeline
