#pragma once

#include <map>

#include "pipeline/profile/function_totals.h"
#include "pipeline/profile/profile.h"

namespace pipex::pipeline {

// One function's lines in one file. A line's total has what it calls or has inlined.
struct HotLines {
  using Line = FunctionTotals<u64>::Totals;

  StringId function = 0, file = 0;
  u32 module = 0;
  bool is_inlined = true;  // Wherever it was seen.
  Line all = {};
  std::map<u32, Line> lines = {};
};

// The lines of these entries of a profile with stacks and lines, the heaviest function first.
// `is_wanted` is by the number of a name. If it is empty, all functions are.
std::vector<HotLines> hot_lines(const Profile& profile, std::span<const u32> entries,
                                const std::vector<bool>& is_wanted = {});

// By the number of a name: the functions with lines that are the heaviest of these entries, by
// their self or by their total weight.
std::vector<bool> hottest_functions(const Profile& profile, std::span<const u32> entries,
                                    std::size_t most_of_each_kind);

}  // namespace pipex::pipeline
