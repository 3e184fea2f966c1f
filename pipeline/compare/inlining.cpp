#include "pipeline/compare/inlining.h"

#include <cmath>

#include <boost/unordered/unordered_flat_map.hpp>

#include "pipeline/compare/machine_speed.h"
#include "pipeline/compare/normalized_costs.h"
#include "pipeline/compare/replacements.h"

namespace pipex::pipeline {
namespace {
using Stack = MatchedRuns::Stack;

// What costs this many times more on one side counts as missing from the other.
constexpr double kOneSidedRatio = 20;

// Who calls whom on each side. A root's caller is zero.
class Calls {
 public:
  Calls(const MatchedRuns& runs, const NormalizedCosts& costs, bool trusts_missing_calls)
      : trusts_missing_calls_(trusts_missing_calls) {
    // With the table that it doubles to.
    constexpr u64 kBytesPerCall = 88;
    runs.for_each([&](const Stack& stack) {
      for (std::size_t at = 0; at < stack.functions.size(); ++at) {
        const u64 key = key_of(at > 0 ? stack.functions[at - 1] : 0, stack.functions[at]);
        if (costs_.size() < runs.log.limits.calls / kBytesPerCall || costs_.contains(key)) {
          costs_[key][stack.side] += costs.of(stack);
        } else {
          left_out_.add(formats::as_text(std::as_bytes(std::span(&key, 1))), kBytesPerCall);
        }
      }
    });
    if (!left_out_.empty()) needed_bytes = (runs.log.limits.calls + left_out_.bytes()) * 3 / 2;
  }

  // Whether the other side has the call to this frame hardly ever.
  bool is_one_sided(const Stack& stack, std::size_t at) const {
    if (!trusts_missing_calls_ && !stack.is_inlined[at]) return false;
    const auto& costs =
        costs_.at(key_of(at > 0 ? stack.functions[at - 1] : 0, stack.functions[at]));
    return costs[stack.side] > kOneSidedRatio * costs[other_side(stack.side)];
  }
  bool is_on_other_side(Side side, u32 caller, u32 callee) const {
    const auto found = costs_.find(key_of(caller, callee));
    return found != costs_.end() && found->second[other_side(side)] > 0;
  }

  u64 needed_bytes = 0;

 private:
  static u64 key_of(u32 caller, u32 callee) { return u64{caller} << 32 | callee; }

  bool trusts_missing_calls_;
  boost::unordered_flat_map<u64, std::array<double, 2>> costs_;
  DistinctSize left_out_;
};

// If only one side has a helper that most functions call, all their self times change by a similar
// factor, which looks like a machine of different speed. So also compute the ratio with such
// helpers merged into their callers, and use whichever ratio is closer to 1.
double ratio_of_functions(const MatchedRuns& runs, const FunctionCosts& costs,
                          std::span<const u32> partners) {
  std::vector<CostPair> apart(runs.size());
  std::vector<CostPair> joined(runs.size());
  runs.for_each([&](const Stack& stack) {
    const auto is_one_sided = [&](u32 function) {
      return partners[function] == 0 &&
             costs.points(function, kWithCallees, stack.side) >
                 kOneSidedRatio * costs.points(function, kWithCallees, other_side(stack.side));
    };
    const auto add = [&](std::vector<CostPair>& pairs, u32 function) {
      pairs[std::max(function, partners[function])][stack.side] += stack.points;
    };
    std::size_t at = stack.functions.size() - 1;
    add(apart, stack.functions[at]);
    while (at > 0 && is_one_sided(stack.functions[at])) --at;
    add(joined, stack.functions[at]);
  });
  return std::ranges::min(median_ratio(apart, runs.weights), median_ratio(joined, runs.weights), {},
                          [](double ratio) { return std::abs(std::log(ratio)); });
}

// A new caller of the same functions raises all their costs, as a slower machine would. The call
// paths that both sides have show the difference: if they kept their cost, the work is new.
double ratio_of_unchanged_code(const MatchedRuns& runs, const Calls& calls, double of_functions) {
  std::vector<CostPair> pairs(runs.size());
  CostPair shared{};
  runs.for_each([&](const Stack& stack) {
    for (std::size_t at = 0; at < stack.functions.size(); ++at) {
      if (calls.is_one_sided(stack, at)) return;
    }
    pairs[stack.functions.back()][stack.side] += stack.points;
    shared[stack.side] += stack.points;
  });
  const Side lighter = of_functions > 1 ? kBase : kNew;
  if (shared[lighter] < runs.weights.points_of_side(lighter) / 2) return of_functions;
  const double of_paths = median_ratio(pairs, runs.weights);
  return std::abs(std::log(of_paths)) < std::abs(std::log(of_functions)) / 2 ? of_paths
                                                                             : of_functions;
}

// If only one build inlines a function, its self time moves to the caller. This matches the
// callee's gain with the caller's loss, so that neither counts as a change.
class SelfTimeMatcher {
 public:
  SelfTimeMatcher(const MatchedRuns& runs, const NormalizedCosts& costs, const Calls& calls)
      : runs_(runs),
        costs_(costs),
        calls_(calls),
        matchable_(zeros_for(runs)),
        gains_below_(zeros_for(runs)),
        in_new_callees_(runs.size()) {}

  std::vector<double> find() {
    for_each_pair([this](const Stack& stack, u32 leaf, u32) {
      matchable_[stack.side][leaf] += costs_.of(stack);
    });
    for_each_pair([this](const Stack& stack, u32 leaf, u32 caller) {
      gains_below_[stack.side][caller] += gain_in(stack, leaf);
    });
    runs_.for_each([this](const Stack& stack) {
      const std::size_t last = stack.functions.size() - 1;
      const u32 leaf = stack.functions[last];
      if (stack.side == kNew && last > 0 && calls_.is_one_sided(stack, last))
        in_new_callees_[stack.functions[last - 1]] +=
            costs_.of(stack) *
            clamped_part(costs_.gain_of(leaf, kNew), costs_.of(leaf, kSelf, kNew));
    });
    std::vector<double> moved(runs_.size());
    for_each_pair([&](const Stack& stack, u32 leaf, u32 caller) {
      const double matched = gain_in(stack, leaf) * clamped_part(usable_loss_of(caller, stack.side),
                                                                 gains_below_[stack.side][caller]);
      moved[leaf] += stack.side == kNew ? matched : -matched;
      moved[caller] -= stack.side == kNew ? matched : -matched;
    });
    return moved;
  }

 private:
  double loss_of(u32 function, Side side) const { return -costs_.gain_of(function, side); }
  // This stack's part of its leaf's gain.
  double gain_in(const Stack& stack, u32 leaf) const {
    return costs_.of(stack) *
           clamped_part(costs_.gain_of(leaf, stack.side), matchable_[stack.side][leaf]);
  }
  // Rare callees appear and vanish by sampling chance, so the time in vanished callees counts only
  // as far as it exceeds the time in new callees.
  double usable_loss_of(u32 caller, Side side) const {
    const double loss = loss_of(caller, side);
    return side == kBase ? std::min(loss, gains_below_[side][caller] - in_new_callees_[caller])
                         : loss;
  }

  // Walks up the calls that only this side has. Returns the nearest caller whose self time fell by
  // at least half of `gain`, or else the one whose self time fell most.
  u32 caller_with_loss(const Stack& stack, double gain) const {
    u32 best = 0;
    for (std::size_t at = stack.functions.size() - 1; at > 0 && calls_.is_one_sided(stack, at);
         --at) {
      const u32 caller = stack.functions[at - 1];
      if (loss_of(caller, stack.side) > loss_of(best, stack.side)) best = caller;
      if (loss_of(best, stack.side) >= gain / 2) break;
    }
    return best;
  }

  // The stacks whose leaf has gained, and which have such a caller.
  void for_each_pair(const std::function<void(const Stack&, u32 leaf, u32 caller)>& visit) const {
    runs_.for_each([&](const Stack& stack) {
      const u32 leaf = stack.functions.back();
      const double gain = costs_.gain_of(leaf, stack.side);
      if (const u32 caller = gain > 0 ? caller_with_loss(stack, gain) : 0; caller != 0)
        visit(stack, leaf, caller);
    });
  }

  const MatchedRuns& runs_;
  const NormalizedCosts& costs_;
  const Calls& calls_;
  BySide matchable_, gains_below_;  // By leaf; by caller.
  std::vector<double> in_new_callees_;
};

// Of the frames that one-sided calls lead to, keeps those that look inlined on the other side.
void keep_inserted(const Stack& stack, const Calls& calls, bool has_leaf_moved,
                   std::vector<bool>& is_new) {
  constexpr std::size_t kMostInserted = 16;
  const std::size_t size = is_new.size();
  std::size_t in_leaf = size;
  while (has_leaf_moved && in_leaf > 1 && is_new[in_leaf - 1]) --in_leaf;
  for (std::size_t at = 0, bridged_to = 0; at < size; ++at) {
    const bool is_inserted = at < bridged_to || at >= in_leaf || stack.is_inlined[at];
    for (std::size_t to = at + 1; to < std::min(size, at + kMostInserted) && is_new[to]; ++to) {
      if (to > bridged_to &&
          calls.is_on_other_side(stack.side, stack.functions[at], stack.functions[to]))
        bridged_to = to;
    }
    is_new[at] = is_new[at] && is_inserted;
  }
}

// Changes in total time that are only moved work: a function reached through calls that only one
// side has took over existing work, except for what the leaves below it have grown.
std::vector<double> moves_with_callees(const MatchedRuns& runs, const NormalizedCosts& costs,
                                       const Calls& calls, const std::vector<double>& self_moved,
                                       const Inlining::Options& options) {
  std::vector<bool> is_new;
  const auto find_new_calls = [&](const Stack& stack) {
    is_new.resize(stack.functions.size());
    for (std::size_t at = 0; at < is_new.size(); ++at) is_new[at] = calls.is_one_sided(stack, at);
    return contains(is_new, true);
  };
  BySide on_new_paths = zeros_for(runs);
  BySide as_inlined_leaf = zeros_for(runs);
  runs.for_each([&](const Stack& stack) {
    if (find_new_calls(stack)) on_new_paths[stack.side][stack.functions.back()] += costs.of(stack);
    for (std::size_t at = stack.functions.size() - 1; at > 0 && stack.is_inlined[at]; --at)
      as_inlined_leaf[stack.side][stack.functions[at]] += costs.of(stack);
  });
  std::vector<double> moved(runs.size());
  SeenInStack seen;
  runs.for_each([&](const Stack& stack) {
    if (!find_new_calls(stack)) return;
    const u32 leaf = stack.functions.back();
    const double sign = stack.side == kNew ? 1 : -1;
    const double grown = clamped_part(costs.gain_of(leaf, stack.side) - sign * self_moved[leaf],
                                      on_new_paths[stack.side][leaf]);
    // Frame pointers skip the caller of a leaf, so a leaf that is no longer inlined seems to have
    // moved to the caller's caller.
    constexpr double kHardlyGrown = 0.25;
    std::size_t outer = is_new.size() - 1;
    while (outer > 0 && stack.is_inlined[outer]) --outer;
    const bool has_new_caller = outer > 0 && is_new[outer] && grown < kHardlyGrown &&
                                as_inlined_leaf[other_side(stack.side)][stack.functions[outer]] > 0;
    if (!options.counts_any_new_caller)
      keep_inserted(stack, calls, sign * self_moved[leaf] > 0, is_new);
    if (has_new_caller) is_new[outer - 1] = true;
    seen.next_stack();
    for (std::size_t at = 0; at < is_new.size(); ++at) {
      if (seen.is_first(stack.functions[at]) && is_new[at])
        moved[stack.functions[at]] += sign * costs.of(stack) * (1 - grown);
    }
  });
  for (u32 function = 0; function < moved.size(); ++function) {
    const double change = costs.gain_of(function, kNew, kWithCallees);
    // In a long tail, many leaves are sampled on one side only, and seem to have grown.
    const double part = clamped_part(moved[function] * change, change * change);
    moved[function] = part > 0.5 ? change : part * change;
  }
  return moved;
}
}  // namespace

Inlining::Inlining(const MatchedRuns& runs, const FunctionCosts& costs, const Options& options)
    : moved(zeros_for(runs)), is_replaced(runs.size()), partners(runs.size()) {
  if (!runs.weights.has_both_sides()) return;
  partners = pair_replacements(runs, costs);
  const double ratio = ratio_of_functions(runs, costs, partners);
  const Calls calls(runs, {runs, costs, ratio}, options.trusts_missing_calls);
  needed_bytes = calls.needed_bytes;
  if (needed_bytes > 0) return;
  const NormalizedCosts normalized(runs, costs, ratio_of_unchanged_code(runs, calls, ratio));
  moved[kSelf] = SelfTimeMatcher(runs, normalized, calls).find();
  const std::vector<double> replaced = replaced_self_time(runs, normalized, partners, moved[kSelf]);
  for (u32 function = 1; function < runs.size(); ++function) {
    is_replaced[function] = std::abs(replaced[function]) > std::abs(moved[kSelf][function]);
    moved[kSelf][function] += replaced[function];
  }
  moved[kWithCallees] = moves_with_callees(runs, normalized, calls, moved[kSelf], options);
}

}  // namespace pipex::pipeline
