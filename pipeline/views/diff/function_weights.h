#pragma once

#include "pipeline/core/distinct_size.h"
#include "pipeline/profile/call_tree.h"

namespace pipex::pipeline {

// Each function's own and total weight on the two sides of a comparison, by name. It keeps no
// paths, so it is exact for as long as the names alone fit.
class FunctionWeights {
 public:
  struct Sums {
    Weight self, total;
    Weight as_root;  // In stacks that it only starts, where it may be a command and no function.
  };
  // What pruning had cost a folded file before it came here.
  enum class Loss : u8 { none, paths, functions };

  explicit FunctionWeights(u64 most_bytes = std::numeric_limits<u64>::max())
      : most_bytes_(most_bytes) {}
  explicit FunctionWeights(const CallTree& tree);

  void add(const Profile& profile, const EventChoice& events, CallTree::Side side);
  // A stack from a folded file: each of its frames, the root first, and then its weight.
  void add_frame(std::string_view name);
  void end_stack(CallTree::Side side, const Weight& weight);

  // Names are numbered from one.
  std::size_t size() const { return names_.size(); }
  std::string_view name(StringId id) const { return names_[id]; }
  const Sums& sums(StringId id, CallTree::Side side) const { return sums_[id][side]; }
  const Weight& total(CallTree::Side side) const { return totals_[side]; }
  Loss loss() const { return loss_; }

  // With what a comparison of them takes.
  u64 memory_use() const { return names_.memory_use() + size() * kBytesPerFunction; }
  // Zero if all names have fitted; else what they would take.
  u64 needed_bytes() const {
    return left_out_.empty() ? 0 : (memory_use() + left_out_.bytes()) * 3 / 2;
  }

 private:
  static constexpr u64 kBytesPerFunction = 2 * sizeof(Sums) + 96;

  // Zero for one that does not fit.
  StringId number_of(std::string_view name);
  void add_caller(StringId id);

  u64 most_bytes_ = std::numeric_limits<u64>::max();
  StringPool names_;
  BlockVector<std::array<Sums, 2>> sums_;
  std::array<Weight, 2> totals_;
  DistinctSize left_out_;
  Loss loss_ = Loss::none;
  // The stack that is being added: each function past its root, once.
  std::optional<StringId> root_, leaf_;
  std::vector<StringId> callers_;
  std::vector<bool> is_among_callers_;
};

}  // namespace pipex::pipeline
