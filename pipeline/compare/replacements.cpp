#include "pipeline/compare/replacements.h"

#include <cmath>

#include "formats/text/edit_distance.h"
#include "formats/text/short_name.h"

namespace pipex::pipeline {
namespace {
// Gives the stacks that end in functions that only one side has, with the nearest caller that both
// have.
void for_each_replaceable(const MatchedRuns& runs, const NormalizedCosts& costs,
                          const std::function<void(const MatchedRuns::Stack&, u32 caller)>& visit) {
  // With fewer, a function may be missing from the other side by chance.
  constexpr double kLeastSamples = 15;
  runs.for_each([&](const MatchedRuns::Stack& stack) {
    const auto is_one_sided = [&](u32 function) {
      return !runs.is_unnamed(function) &&
             costs.of(function, kWithCallees, other_side(stack.side)) == 0;
    };
    std::size_t depth = stack.functions.size();
    while (depth > 0 && is_one_sided(stack.functions[depth - 1])) --depth;
    if (depth > 0 && depth < stack.functions.size() &&
        costs.samples_in(stack.functions[depth], stack.side) >= kLeastSamples)
      visit(stack, stack.functions[depth - 1]);
  });
}

struct ReplaceableLeaf {
  std::string name;  // Without its scope.
  u32 caller;        // The lowest, if it has several.
};

std::array<std::map<u32, ReplaceableLeaf>, 2> heavy_replaceable_leaves(const MatchedRuns& runs,
                                                                       const FunctionCosts& costs) {
  constexpr double kLeastPercent = 0.5;  // It bounds the number of pairs.
  std::array<std::map<u32, ReplaceableLeaf>, 2> leaves;
  for_each_replaceable(runs, {runs, costs, 1}, [&](const MatchedRuns::Stack& stack, u32 caller) {
    const u32 function = stack.functions.back();
    if (costs.share(function, kSelf, stack.side).mean < kLeastPercent) return;
    const auto [leaf, is_new] = leaves[stack.side].try_emplace(function);
    if (is_new) leaf->second = {formats::NameParts(runs.name(function)).own, caller};
    leaf->second.caller = std::min(leaf->second.caller, caller);
  });
  return leaves;
}
}  // namespace

std::vector<u32> pair_replacements(const MatchedRuns& runs, const FunctionCosts& costs) {
  const auto leaves = heavy_replaceable_leaves(runs, costs);
  // The edits for each letter, the difference in length, and the two functions.
  std::vector<std::tuple<double, std::size_t, u32, u32>> pairs;
  for (const auto& [before, old_leaf] : leaves[kBase]) {
    for (const auto& [after, new_leaf] : leaves[kNew]) {
      if (old_leaf.caller != new_leaf.caller) continue;
      const auto [shorter, longer] =
          std::ranges::minmax(old_leaf.name, new_leaf.name, {}, &std::string::size);
      const std::size_t edits = formats::edits_to_find(shorter, longer);
      if (3 * edits <= shorter.size() && longer.size() < 3 * shorter.size())
        pairs.emplace_back(static_cast<double>(edits) / static_cast<double>(shorter.size()),
                           longer.size() - shorter.size(), before, after);
    }
  }
  std::ranges::sort(pairs);
  std::vector<u32> partners(runs.size());
  for (const auto& [edits, lengths, before, after] : pairs) {
    if (partners[before] == 0 && partners[after] == 0)
      std::tie(partners[before], partners[after]) = std::pair(after, before);
  }
  return partners;
}

std::vector<double> replaced_self_time(const MatchedRuns& runs, const NormalizedCosts& costs,
                                       std::span<const u32> partners,
                                       std::span<const double> moved) {
  const auto unmoved_cost_of = [&](u32 function, Side side) {
    return std::max(costs.of(function, kSelf, side) - std::abs(moved[function]), 0.0);
  };
  // Of a stack's cost: what its leaf's partner accounts for, and what is left.
  const auto parts_of = [&](const MatchedRuns::Stack& stack) {
    const u32 leaf = stack.functions.back();
    const double part = clamped_part(costs.of(stack), costs.of(leaf, kSelf, stack.side));
    const double unmoved = unmoved_cost_of(leaf, stack.side);
    const double paired =
        std::min(unmoved, unmoved_cost_of(partners[leaf], other_side(stack.side)));
    return std::pair(part * paired, part * (unmoved - paired));
  };
  BySide left = zeros_for(runs);
  for_each_replaceable(runs, costs, [&](const MatchedRuns::Stack& stack, u32 caller) {
    left[stack.side][caller] += parts_of(stack).second;
  });
  std::vector<double> replaced(runs.size());
  for_each_replaceable(runs, costs, [&](const MatchedRuns::Stack& stack, u32 caller) {
    const auto [paired, rest] = parts_of(stack);
    const double summed =
        rest * clamped_part(left[other_side(stack.side)][caller], left[stack.side][caller]);
    replaced[stack.functions.back()] += (stack.side == kNew ? 1 : -1) * (paired + summed);
  });
  return replaced;
}

}  // namespace pipex::pipeline
