#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "pipeline/core/memory_budget.h"
#include "pipeline/store/store_connection.h"

namespace pipex::pipeline {

// The stored stacks that a read needs now, with their frames. It starts afresh at its quota.
class StackDictionary {
 public:
  StackDictionary(StoreConnection& connection, MemoryBudget& budget)
      : connection_(connection),
        quota_(budget.quota(quotas::kImportedTables)),
        charge_(budget, Owner::input) {}

  // Null if it has not been fetched. Its frames are places among `frames()`.
  const schema::Stack* find(u64 id) const {
    const auto found = stacks_.find(id);
    return found != stacks_.end() ? &found->second : nullptr;
  }
  const std::vector<schema::Frame>& frames() const { return frames_; }

  // Fetches the first of these stacks, and as many more as fit. Returns whether it started afresh.
  bool fetch(std::span<const u64> ids);

 private:
  void fetch_stacks(std::span<const u64> ids);
  void fetch_rows(schema::Table table, std::span<const u64> ids,
                  const std::function<bool(u64 id, formats::RowReader&)>& take_if_new);

  StoreConnection& connection_;
  u64 quota_;
  boost::unordered_flat_map<u64, schema::Stack> stacks_;
  boost::unordered_flat_map<u64, u64> frame_places_;
  std::vector<schema::Frame> frames_;
  Charge charge_;
};

}  // namespace pipex::pipeline
