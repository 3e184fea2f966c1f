#include "pipeline/views/diff/causes.h"

#include "formats/text/runtime_names.h"
#include "pipeline/core/hash.h"

namespace pipex::pipeline {
namespace {
class CauseFinder {
 public:
  CauseFinder(const MatchedRuns& runs, const FunctionWeights& weights,
              const GrowthEvidence& evidence)
      : runs_(runs),
        weights_(weights),
        evidence_(evidence),
        is_cause_(runs.size()),
        is_runtime_(runs.size()) {
    for (u32 function = 1; function < runs.size(); ++function)
      is_runtime_[function] = formats::is_runtime_function(runs.name(function));
  }

  std::vector<Growth> find() {
    constexpr std::size_t kMostCauses = 5;
    constexpr double kLeastPartOfFirst = 0.15;
    std::vector<Growth> causes;
    for (double least = 1e-6; causes.size() < kMostCauses;) {
      const Found next = deepest();
      if (next.growth < least || (!causes.empty() && is_whole_program(next.function))) break;
      causes.push_back({causes.empty() || !says_little(next.function) ? path_to(next.function)
                                                                      : std::vector<u32>()});
      is_cause_[next.function] = true;
      least = std::max(least, kLeastPartOfFirst * next.growth);
    }
    std::erase_if(causes, [](const Growth& cause) { return cause.path.empty(); });
    return causes;
  }

 private:
  using Stack = MatchedRuns::Stack;
  struct Found {
    u32 function = 0;
    double growth = 0;
  };
  struct Below {
    double growth = 0, weight = 0, weighted_depth = 0;
  };

  bool is_whole_program(u32 function) const {
    return std::ranges::min(weights_.total[function].percent) >= kWholeProgramPercent;
  }
  bool says_little(u32 function) const {
    return is_whole_program(function) ||
           (!evidence_.only_keeps_pace.empty() && evidence_.only_keeps_pace[function]);
  }
  double growth_of(const Stack& stack) const {
    return stack.side == CallTree::kAfter ? stack.percent : -evidence_.dilution * stack.percent;
  }
  // Gives the stacks that no cause explains yet and that hold the function, with the depth after
  // it.
  void for_each_with(u32 function,
                     const std::function<void(const Stack&, std::size_t)>& visit) const {
    runs_.for_each([&](const Stack& stack) {
      if (std::ranges::any_of(stack.functions, [this](u32 other) { return is_cause_[other]; }))
        return;
      if (function == 0) return visit(stack, 0);
      const auto at = std::ranges::find(stack.functions, function);
      if (at != stack.functions.end())
        visit(stack, static_cast<std::size_t>(at - stack.functions.begin()) + 1);
    });
  }

  std::vector<Below> below(u32 caller) const {
    std::vector<Below> found(runs_.size());
    SeenInStack seen(runs_.size());
    for_each_with(caller, [&](const Stack& stack, std::size_t first) {
      seen.next_stack();
      for (std::size_t at = first; at < stack.functions.size(); ++at) {
        if (!seen.is_first(stack.functions[at])) continue;
        Below& callee = found[stack.functions[at]];
        callee.growth += growth_of(stack);
        callee.weight += stack.percent;
        callee.weighted_depth += stack.percent * static_cast<double>(at - first);
      }
    });
    for (u32 function = 0; function < found.size(); ++function) {
      double& growth = found[function].growth;
      growth =
          evidence_.may_be_cause[function]
              ? std::min(growth - std::max(evidence_.moved[function], 0.0), evidence_.most_growth)
              : 0;
    }
    return found;
  }

  // Of the functions that `rank` gives a positive number, the highest. Zero if there is none.
  u32 best_by(const std::function<double(u32)>& rank) const {
    u32 best = 0;
    double highest = 0;
    for (u32 function = 1; function < runs_.size(); ++function) {
      // The margin keeps the order of summing from deciding a tie.
      if (const double own = rank(function); own > highest + 1e-9)
        std::tie(best, highest) = std::pair(function, own);
    }
    return best;
  }

  // The part of a growth that a function must hold to stand for it. Whoever calls the allocator or
  // the standard library is nearly always the one that has changed.
  double enough_for(u32 function) const { return is_runtime_[function] ? 0.95 : 2.0 / 3; }

  Found deepest() const {
    constexpr std::size_t kMostSteps = 16;
    // Below the whole program, each half of two regressions says more than their common caller.
    const double enough_for_a_part = evidence_.is_of_whole_program ? 0.55 : 0.45;
    const std::vector<Below> overall = below(0);
    Found found{
        best_by([&](u32 function) { return overall[function].growth / enough_for(function); })};
    found.growth = overall[found.function].growth;
    for (std::vector<u32> passed; found.function != 0 && passed.size() < kMostSteps;) {
      passed.push_back(found.function);
      std::vector<Below> callees = below(found.function);
      // Work that has only moved here from another caller is no growth of the callee.
      for (u32 function = 0; function < callees.size(); ++function)
        callees[function].growth = std::min(callees[function].growth, overall[function].growth);
      for (const u32 function : passed) callees[function].growth = 0;
      u32 next = best_by([&](u32 function) {
        const Below& callee = callees[function];
        return callee.growth >= enough_for(function) * found.growth
                   ? 1 + callee.weighted_depth / callee.weight
                   : 0;
      });
      if (next == 0 && says_little(found.function)) {
        next = best_by([&](u32 function) {
          return callees[function].growth >= enough_for_a_part * found.growth
                     ? callees[function].growth
                     : 0;
        });
        if (next != 0) found.growth = callees[next].growth;
      }
      if (next == 0) break;
      found.function = next;
    }
    return found;
  }

  // There may be as many paths as stacks, so their growth is summed by hash, in two tables.
  std::vector<u32> path_to(u32 function) const {
    constexpr int kBits = 15;
    std::vector<double> sums(std::size_t{2} << kBits);
    const auto places_of = [](std::span<const u32> path) {
      u64 hash = path.size();
      for (const u32 step : path) hash = hash_step(hash, step);
      return std::array{hash >> (64 - kBits),
                        (u64{1} << kBits) + (hash_step(hash, hash >> 29) >> (64 - kBits))};
    };
    for_each_with(function, [&](const Stack& stack, std::size_t depth) {
      for (const u64 place : places_of(stack.functions.first(depth)))
        sums[place] += growth_of(stack);
    });
    std::vector<u32> best;
    double most = 0;
    for_each_with(function, [&](const Stack& stack, std::size_t depth) {
      const auto path = stack.functions.first(depth);
      const auto places = places_of(path);
      const double growth = std::min(sums[places[0]], sums[places[1]]);
      const bool is_better =
          best.empty() || growth > most + 1e-9 ||
          (growth > most - 1e-9 && std::ranges::lexicographical_compare(path, best));
      if (stack.side != CallTree::kAfter || !is_better) return;
      best.assign(path.begin(), path.end());
      most = growth;
    });
    return best;
  }

  const MatchedRuns& runs_;
  const FunctionWeights& weights_;
  const GrowthEvidence& evidence_;
  std::vector<bool> is_cause_, is_runtime_;
};
}  // namespace

std::vector<Growth> find_causes(const MatchedRuns& runs, const FunctionWeights& weights,
                                const GrowthEvidence& evidence) {
  return CauseFinder(runs, weights, evidence).find();
}

}  // namespace pipex::pipeline
