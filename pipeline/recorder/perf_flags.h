#pragma once

#include <optional>
#include <string>
#include <vector>

namespace pipex::pipeline {

// The flags that are for `perf record`.
class PerfFlags {
 public:
  struct Flag {
    std::string name;  // The long one, in full if pipex knows it.
    std::vector<std::string> words;
  };

  void add(const std::string& name, std::optional<std::string> value = {});
  bool has(std::initializer_list<std::string_view> names) const;
  // Whether the regular expression matches a part of some -e.
  bool has_event(const std::string& pattern) const;
  bool names_a_target() const { return has({"all-cpus", "cpu", "pid", "tid", "uid"}); }
  // The values of all flags of this name.
  std::vector<std::string> values_of(std::string_view name) const;

  std::vector<Flag> given;
};

}  // namespace pipex::pipeline
