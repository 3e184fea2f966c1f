#pragma once

#include "pipeline/core/memory_budget.h"
#include "pipeline/core/messages.h"
#include "pipeline/profile/profile.h"

namespace pipex::pipeline {

// Prunes a profile that has outgrown its share, far enough that it is a while before it does so
// again, and warns. Returns the new number of each entry.
std::vector<u32> prune_to_fit(Profile& profile, MemoryBudget& budget, Messages& messages);

}  // namespace pipex::pipeline
