#include "pipeline/views/diff/moved_work.h"

#include <boost/unordered/unordered_flat_map.hpp>

namespace pipex::pipeline {
namespace {
using Stack = MatchedRuns::Stack;
using BySide = std::array<std::vector<double>, 2>;

BySide zeros_for(const MatchedRuns& runs) {
  return {std::vector<double>(runs.size()), std::vector<double>(runs.size())};
}
// How much more of the share this side has than the other.
double gain_of(const ShareOfRuns& share, Side side) {
  return side == CallTree::kAfter ? share.change() : -share.change();
}
double part_of(double part, double whole) {
  return whole > 0 ? std::clamp(part / whole, 0.0, 1.0) : 0;
}

// Who calls whom on each side. A root's caller is zero.
class Calls {
 public:
  Calls(const MatchedRuns& runs, bool trusts_missing_calls)
      : trusts_missing_calls_(trusts_missing_calls) {
    // With the table that it doubles to.
    constexpr u64 kBytesPerCall = 88;
    runs.for_each([&](const Stack& stack) {
      for (std::size_t at = 0; at < stack.functions.size(); ++at) {
        const u64 key = key_of(at > 0 ? stack.functions[at - 1] : 0, stack.functions[at]);
        if (shares_.size() < runs.log.limits.calls / kBytesPerCall || shares_.contains(key)) {
          shares_[key][stack.side] += stack.percent;
        } else {
          left_out_.add(formats::as_text(std::as_bytes(std::span(&key, 1))), kBytesPerCall);
        }
      }
    });
    if (!left_out_.empty()) needed_bytes = (runs.log.limits.calls + left_out_.bytes()) * 3 / 2;
  }

  // Whether the other side has the call to this frame hardly ever.
  bool is_one_sided(const Stack& stack, std::size_t at) const {
    constexpr double kLeastRatio = 20;
    if (!trusts_missing_calls_ && !stack.is_inlined(at)) return false;
    const auto& shares =
        shares_.at(key_of(at > 0 ? stack.functions[at - 1] : 0, stack.functions[at]));
    return shares[stack.side] > kLeastRatio * shares[1 - stack.side];
  }
  bool is_on_other_side(Side side, u32 caller, u32 callee) const {
    const auto found = shares_.find(key_of(caller, callee));
    return found != shares_.end() && found->second[1 - side] > 0;
  }

  u64 needed_bytes = 0;

 private:
  static u64 key_of(u32 caller, u32 callee) { return u64{caller} << 32 | callee; }

  bool trusts_missing_calls_;
  boost::unordered_flat_map<u64, std::array<double, 2>> shares_;
  DistinctSize left_out_;
};

// A leaf that gained on one side asks its host for the gain, and a host pays what it has lost.
class OwnShareMoves {
 public:
  OwnShareMoves(const MatchedRuns& runs, const FunctionWeights& weights, const Calls& calls)
      : runs_(runs),
        weights_(weights),
        calls_(calls),
        hosted_(zeros_for(runs)),
        asked_(zeros_for(runs)),
        in_new_callees_(runs.size()),
        has_marked_guest_(runs.size()) {}

  std::vector<double> find() {
    for_each_guest(
        [this](const Stack& stack, u32 leaf, u32) { hosted_[stack.side][leaf] += stack.percent; });
    for_each_guest([this](const Stack& stack, u32 leaf, u32 host) {
      asked_[stack.side][host] += claim_of(stack, leaf);
      if (stack.is_inlined(stack.functions.size() - 1)) has_marked_guest_[host] = true;
    });
    runs_.for_each([this](const Stack& stack) {
      const std::size_t last = stack.functions.size() - 1;
      const ShareOfRuns& leaf = weights_.own[stack.functions[last]];
      if (stack.side == CallTree::kAfter && last > 0 && calls_.is_one_sided(stack, last))
        in_new_callees_[stack.functions[last - 1]] +=
            stack.percent * part_of(leaf.change(), leaf.percent[1]);
    });
    std::vector<double> moved(runs_.size());
    for_each_guest([&](const Stack& stack, u32 leaf, u32 host) {
      const double paid =
          claim_of(stack, leaf) * part_of(means_of(host, stack.side), asked_[stack.side][host]);
      moved[leaf] += stack.side == CallTree::kAfter ? paid : -paid;
      moved[host] -= stack.side == CallTree::kAfter ? paid : -paid;
    });
    return moved;
  }

 private:
  double loss_of(u32 function, Side side) const { return -gain_of(weights_.own[function], side); }
  double claim_of(const Stack& stack, u32 leaf) const {
    return stack.percent *
           part_of(gain_of(weights_.own[leaf], stack.side), hosted_[stack.side][leaf]);
  }

  double means_of(u32 host, Side side) const {
    const double loss = loss_of(host, side);
    // Rare callees come and go with the sampling.
    if (side == CallTree::kBefore)
      return std::min(loss, asked_[side][host] - in_new_callees_[host]);
    if (has_marked_guest_[host]) return loss;
    // A share also falls because new work dilutes it, so the host must have lost time too. Twice
    // that leaves room for runs of unequal length.
    const auto [before, after] = weights_.own[host].percent;
    return std::min(loss,
                    2 * (before * std::max(weights_.dilution, weights_.dilution_by_time) - after));
  }

  // Up the one-sided calls, the nearest function that has lost about enough, or else the most.
  u32 host_of(const Stack& stack, double gain) const {
    u32 host = 0;
    for (std::size_t at = stack.functions.size() - 1; at > 0 && calls_.is_one_sided(stack, at);
         --at) {
      const u32 caller = stack.functions[at - 1];
      if (loss_of(caller, stack.side) > loss_of(host, stack.side)) host = caller;
      if (loss_of(host, stack.side) >= gain / 2) break;
    }
    return host;
  }

  void for_each_guest(const std::function<void(const Stack&, u32 leaf, u32 host)>& visit) const {
    runs_.for_each([&](const Stack& stack) {
      const u32 leaf = stack.functions.back();
      const double gain = gain_of(weights_.own[leaf], stack.side);
      if (const u32 host = gain > 0 ? host_of(stack, gain) : 0; host != 0) visit(stack, leaf, host);
    });
  }

  const MatchedRuns& runs_;
  const FunctionWeights& weights_;
  const Calls& calls_;
  BySide hosted_, asked_;  // By leaf; by host.
  std::vector<double> in_new_callees_;
  std::vector<bool> has_marked_guest_;
};

// Of the frames that one-sided calls lead to, keeps those that look inlined on the other side.
void keep_inserted(const Stack& stack, const Calls& calls, bool has_leaf_moved,
                   std::vector<bool>& is_new) {
  constexpr std::size_t kMostInserted = 16;
  const std::size_t size = is_new.size();
  std::size_t in_leaf = size;
  while (has_leaf_moved && in_leaf > 1 && is_new[in_leaf - 1]) --in_leaf;
  for (std::size_t at = 0, bridged_to = 0; at < size; ++at) {
    const bool is_inserted = at < bridged_to || at >= in_leaf || stack.is_inlined(at);
    for (std::size_t to = at + 1; to < std::min(size, at + kMostInserted) && is_new[to]; ++to) {
      if (to > bridged_to &&
          calls.is_on_other_side(stack.side, stack.functions[at], stack.functions[to]))
        bridged_to = to;
    }
    is_new[at] = is_new[at] && is_inserted;
  }
}

// A function that new calls lead to has taken work over, as far as the leaves under it have not
// grown.
std::vector<double> total_share_moves(const MatchedRuns& runs, const FunctionWeights& weights,
                                      const Calls& calls, const std::vector<double>& own_moved,
                                      const MovedWork::Options& options) {
  std::vector<bool> is_new;
  const auto find_new_calls = [&](const Stack& stack) {
    is_new.resize(stack.functions.size());
    for (std::size_t at = 0; at < is_new.size(); ++at) is_new[at] = calls.is_one_sided(stack, at);
    return std::ranges::find(is_new, true) != is_new.end();
  };
  BySide on_new_paths = zeros_for(runs);
  BySide as_inlined_leaf = zeros_for(runs);
  runs.for_each([&](const Stack& stack) {
    if (find_new_calls(stack)) on_new_paths[stack.side][stack.functions.back()] += stack.percent;
    for (std::size_t at = stack.functions.size() - 1; at > 0 && stack.is_inlined(at); --at)
      as_inlined_leaf[stack.side][stack.functions[at]] += stack.percent;
  });
  std::vector<double> moved(runs.size());
  SeenInStack seen(runs.size());
  runs.for_each([&](const Stack& stack) {
    if (!find_new_calls(stack)) return;
    const u32 leaf = stack.functions.back();
    const double sign = stack.side == CallTree::kAfter ? 1 : -1;
    const double grown = part_of(sign * (weights.own[leaf].change() - own_moved[leaf]),
                                 on_new_paths[stack.side][leaf]);
    // Frame pointers skip the caller of a leaf, so a leaf that is no longer inlined seems to have
    // moved to the caller's caller.
    constexpr double kHardlyGrown = 0.25;
    std::size_t outer = is_new.size() - 1;
    while (outer > 0 && stack.is_inlined(outer)) --outer;
    const bool has_new_host = outer > 0 && is_new[outer] && grown < kHardlyGrown &&
                              as_inlined_leaf[1 - stack.side][stack.functions[outer]] > 0;
    if (!options.counts_any_new_caller)
      keep_inserted(stack, calls, sign * own_moved[leaf] > 0, is_new);
    if (has_new_host) is_new[outer - 1] = true;
    seen.next_stack();
    for (std::size_t at = 0; at < is_new.size(); ++at) {
      if (seen.is_first(stack.functions[at]) && is_new[at])
        moved[stack.functions[at]] += sign * stack.percent * (1 - grown);
    }
  });
  for (u32 function = 0; function < moved.size(); ++function) {
    const double change = weights.total[function].change();
    // In a long tail, many leaves are sampled on one side only, and seem to have grown.
    const double part = part_of(moved[function] * change, change * change);
    moved[function] = part > 0.5 ? change : part * change;
  }
  return moved;
}
}  // namespace

MovedWork::MovedWork(const MatchedRuns& runs, const FunctionWeights& weights,
                     const Options& options)
    : own(runs.size()), total(runs.size()) {
  const Calls calls(runs, options.trusts_missing_calls);
  needed_bytes = calls.needed_bytes;
  if (needed_bytes > 0) return;
  own = OwnShareMoves(runs, weights, calls).find();
  total = total_share_moves(runs, weights, calls, own, options);
}

}  // namespace pipex::pipeline
