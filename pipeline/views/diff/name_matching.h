#pragma once

#include <array>
#include <span>
#include <vector>

#include "pipeline/core/string_pool.h"

namespace pipex::pipeline {

// How one name, as it is spelled, occurs in the runs of a comparison.
struct NameUse {
  std::array<double, 2> percent{};  // Of the stacks that hold it, on each side.
  u64 runs = 0;                     // A bit for each of the first few of each side.
};

// Which function each name stands for. Functions are numbered from one.
struct NameMatching {
  // `uses` is by the names' numbers.
  NameMatching(const StringPool& names, std::span<const NameUse> uses);

  // By side: after an edit, one line of a script may start another function than before.
  std::array<std::vector<u32>, 2> function_of;
  StringPool texts;
  std::vector<StringId> name_of;  // By function, in `texts`.
};

}  // namespace pipex::pipeline
