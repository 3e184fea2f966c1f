#pragma once

#include <set>

#include "pipeline/profile/profile.h"

namespace pipex::pipeline {

// The first 1024 command names seen in the inputs so far. They are used to decide whether the first
// frame of a folded stack is a command or a function.
class CommandNames {
 public:
  void add(const Profile& profile) {
    constexpr std::size_t kMostCommands = 1024, kLongestCommand = 64;
    for (u32 id = 0; id < profile.labels.size() && names_.size() < kMostCommands; ++id) {
      if (const Label& label = profile.labels[id]; label.has_no_command == 0)
        names_.emplace(profile.texts[label.comm].substr(0, kLongestCommand));
    }
  }
  bool has(std::string_view name) const { return names_.contains(name); }

 private:
  std::set<std::string, std::less<>> names_;
};

}  // namespace pipex::pipeline
