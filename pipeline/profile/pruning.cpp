#include "pipeline/profile/pruning.h"

#include <fmt/core.h>

namespace pipex::pipeline {

std::vector<u32> prune_to_fit(Profile& profile, MemoryBudget& budget, Messages& messages) {
  budget.make_room(budget.share(shares::kPruning));
  std::vector<u32> new_ids;
  profile = profile.pruned_to(
      std::min(profile.memory_use() / 3, budget.share(shares::kPrunedProfile)), new_ids);
  MemoryBudget::return_free_memory();
  messages.warn(
      fmt::format("the result outgrew the --memory-limit of {} MiB, so its lightest stacks are "
                  "folded into [pruned]; totals are exact",
                  budget.limit() / kMiB));
  return new_ids;
}

}  // namespace pipex::pipeline
