#pragma once

#include <functional>
#include <span>
#include <vector>

#include "formats/bytes.h"

namespace pipex::pipeline {

// Sorts items by the first key, equals by the next, and so on; the sort is stable. Each key of an
// item is computed once at most, and only if the keys before it leave a tie. `prefetch` gets the
// items whose keys are computed next.
void sort_by_keys(std::span<u32> items, const std::vector<std::function<u64(u32 item)>>& keys,
                  const std::function<void(std::span<const u32>)>& prefetch = {});

}  // namespace pipex::pipeline
