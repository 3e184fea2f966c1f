#pragma once

#include <fmt/core.h>

#include <string>

#include "pipeline/profile/profile.h"

namespace pipex::test {

// "EVENT COMM root;leaf COUNT/PERIOD" for each entry, in order.
inline std::string entries_of(const pipeline::Profile& profile) {
  std::string text;
  for (u32 id = 0; id < profile.entries.size(); ++id) {
    const pipeline::ProfileEntry& entry = profile.entries[id];
    std::string stack;
    for (auto at = entry.stack; at != 0; at = profile.stacks[at].caller)
      stack.insert(
          0, fmt::format("{}{}", profile.texts[profile.frames[profile.stacks[at].frame].function],
                         stack.empty() ? "" : ";"));
    const pipeline::Label& label = profile.labels[entry.label];
    text +=
        fmt::format("{} {} {} {}/{}\n", profile.event(label.event).name, profile.texts[label.comm],
                    stack, profile.entries.value(id).samples, profile.entries.value(id).period);
  }
  return text;
}

}  // namespace pipex::test
