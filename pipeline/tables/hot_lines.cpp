#include "pipeline/tables/hot_lines.h"

#include <algorithm>

#include "pipeline/tables/heaviest.h"

namespace pipex::pipeline {

std::vector<HotLines> hot_lines(const Profile& profile, std::span<const u32> entries,
                                const std::vector<bool>& is_wanted) {
  // Each function has the line zero, for all its lines.
  InternTable<std::array<u32, 4>, bool> lines;  // With whether it was only seen inlined.
  FunctionTotals<u64> totals;
  for (const u32 entry : entries) {
    totals.begin_stack(profile.entries.value(entry).period);
    const StackId top = profile.entries[entry].stack;
    for (StackId at = top; at != 0; at = profile.stacks[at].caller) {
      const ProfileFrame frame = profile.frames[profile.stacks[at].frame];
      if (frame.file == 0 || frame.line == 0 || (!is_wanted.empty() && !is_wanted[frame.function]))
        continue;
      for (const u32 line : {0U, frame.line}) {
        const u32 number = lines.intern({frame.function, frame.file, frame.module, line}, true);
        lines.value(number) = lines.value(number) && frame.is_inlined;
        at == top ? totals.add_leaf(number) : static_cast<void>(totals.add(number));
      }
    }
  }
  std::map<std::array<u32, 3>, HotLines> functions;
  for (u32 number = 0; number < lines.size(); ++number) {
    const auto [function, file, module, line] = lines[number];
    HotLines& own = functions
                        .try_emplace({function, file, module},
                                     HotLines{function, file, module, lines.value(number)})
                        .first->second;
    (line == 0 ? own.all : own.lines[line]) = totals[number];
  }
  std::vector<HotLines> sorted;
  sorted.reserve(functions.size());
  for (auto& [key, own] : functions) sorted.push_back(std::move(own));
  std::ranges::stable_sort(sorted, {}, [&profile](const HotLines& own) {
    return std::tuple(~own.all.total, own.all.self, profile.texts[own.function],
                      profile.texts[own.file]);
  });
  return sorted;
}

std::vector<bool> hottest_functions(const Profile& profile, std::span<const u32> entries,
                                    std::size_t most_of_each_kind) {
  FunctionTotals<u64> totals;
  for (const u32 id : entries) {
    const ProfileEntry& entry = profile.entries[id];
    totals.begin_stack(profile.entries.value(id).period);
    for (StackId at = entry.stack; at != 0; at = profile.stacks[at].caller) {
      const ProfileFrame frame = profile.frames[profile.stacks[at].frame];
      if (frame.file == 0 || !totals.add(frame.function)) continue;
      if (at == entry.stack || frame.function == profile.frames[entry.leaf].function)
        totals.add_leaf(frame.function);
    }
  }
  std::vector<bool> is_hot(profile.texts.size());
  for (const Scope scope : kScopes) {
    const auto weight_of = [&](u32 name) { return totals[name].in(scope); };
    for (const u32 name : heaviest_numbers(totals.size(), most_of_each_kind, weight_of))
      is_hot[name] = is_hot[name] || weight_of(name) > 0;
  }
  return is_hot;
}

}  // namespace pipex::pipeline
