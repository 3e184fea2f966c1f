#include "pipeline/compare/causes.h"

#include "formats/text/runtime_names.h"
#include "pipeline/core/hash.h"

namespace pipex::pipeline {
namespace {
class CauseFinder {
 public:
  CauseFinder(const MatchedRuns& runs, const FunctionCosts& costs, const GrowthJudge& judge)
      : runs_(runs), costs_(costs), judge_(judge), candidates_(runs.size()) {
    for (u32 function = 1; function < runs.size(); ++function) consider(function, true);
  }

  std::vector<GrowthSite> find(double least_points, double notable_points) {
    constexpr std::size_t kMostCauses = 5, kMostTries = 12;
    constexpr double kLeastPartOfFirst = 0.15;
    std::vector<GrowthSite> causes;
    if (std::ranges::none_of(candidates_,
                             [](const Candidate& candidate) { return candidate.points > 0; }))
      return causes;
    double least = least_points;
    for (std::size_t tries = 0; causes.size() < kMostCauses && tries < kMostTries; ++tries) {
      const Found next = deepest();
      if (next.function == 0 || next.growth <= least) break;
      Candidate& candidate = candidates_[next.function];
      // The growth that remains in a caller after subtracting the earlier causes may be only noise.
      if (!causes.empty() && next.growth <= std::min(candidate.noise, candidate.points / 2)) {
        candidate.points = 0;
        continue;
      }
      causes.push_back({path_to(next.function), candidate.scope});
      candidate.is_cause = true;
      // The figure of a caller would count this growth again.
      for (const u32 caller : causes.back().path) {
        if (!candidates_[caller].is_cause) consider(caller, false);
      }
      least = std::max(least, std::min(kLeastPartOfFirst * next.growth, notable_points));
    }
    put_new_code_first(causes);
    return causes;
  }

 private:
  using Stack = MatchedRuns::Stack;
  struct Candidate {
    double points = 0, noise = 0;  // Zero unless it has grown beyond noise.
    Scope scope = kWithCallees;
    bool is_runtime = false, is_cause = false;
  };
  struct Found {
    u32 function = 0;
    double growth = 0;
  };
  struct Below {
    double growth = 0, weight = 0, weighted_depth = 0;
  };

  void consider(u32 function, bool may_count_callees) {
    const auto self = judge_.growth_of(function, kSelf);
    const auto whole = judge_.growth_of(function, kWithCallees);
    // Broken stacks gather under a caller with no name.
    const bool counts_callees = may_count_callees && whole.is_beyond_noise &&
                                runs_.name(function) != "[unknown]" &&
                                (!self.is_beyond_noise || self.points <= 1.5 * whole.points);
    const auto& growth = counts_callees ? whole : self;
    candidates_[function] = {growth.is_beyond_noise ? growth.points : 0, growth.noise,
                             counts_callees ? kWithCallees : kSelf,
                             formats::is_runtime_function(runs_.name(function))};
  }

  // New code disturbs the caches and the heap for the rest, so it comes first unless it is small.
  void put_new_code_first(std::vector<GrowthSite>& causes) const {
    constexpr double kLeastGrowthFactor = 10, kLeastPartOfFirst = 1.0 / 3;
    const auto is_new_code = [&](const GrowthSite& cause) {
      const u32 function = cause.path.back();
      const double points = candidates_[function].points;
      return points > kLeastGrowthFactor *
                          costs_.points(function, kWithCallees, other_side(judge_.grown_side())) &&
             points > kLeastPartOfFirst * candidates_[causes[0].path.back()].points &&
             !candidates_[function].is_runtime;
    };
    const auto first = std::ranges::find_if(causes, is_new_code);
    if (first != causes.end()) std::rotate(causes.begin(), first, first + 1);
  }

  // Naming a function that is most of the program says little.
  bool is_most_of_program(u32 function) const {
    return std::min(costs_.share(function, kWithCallees, kBase).mean,
                    costs_.share(function, kWithCallees, kNew).mean) > 70;
  }
  // Whether the frame at `at` counts towards its function's cost.
  bool counts(const Stack& stack, std::size_t at) const {
    return candidates_[stack.functions[at]].scope == kWithCallees ||
           at + 1 == stack.functions.size();
  }
  // Gives the stacks that no cause explains yet and that count towards the function, with the depth
  // after it. For zero, it gives all that no cause explains.
  void for_each_with(u32 function,
                     const std::function<void(const Stack&, std::size_t)>& visit) const {
    runs_.for_each([&](const Stack& stack) {
      std::size_t depth = 0;
      for (std::size_t at = stack.functions.size(); at-- > 0;) {
        if (!counts(stack, at)) continue;
        if (candidates_[stack.functions[at]].is_cause) return;
        if (stack.functions[at] == function) depth = at + 1;
      }
      if (function == 0 || depth > 0) visit(stack, function == 0 ? 0 : depth);
    });
  }

  std::vector<Below> below(u32 caller) const {
    std::vector<Below> found(runs_.size());
    SeenInStack seen;
    for_each_with(caller, [&](const Stack& stack, std::size_t first) {
      seen.next_stack();
      for (std::size_t at = first; at < stack.functions.size(); ++at) {
        if (!counts(stack, at) || !seen.is_first(stack.functions[at])) continue;
        Below& callee = found[stack.functions[at]];
        callee.growth += judge_.growth_in(stack);
        callee.weight += stack.points;
        callee.weighted_depth += stack.points * static_cast<double>(at - first);
      }
    });
    for (u32 function = 0; function < found.size(); ++function) {
      const Candidate& candidate = candidates_[function];
      const double renamed = std::max(judge_.renamed_points(function, candidate.scope), 0.0);
      found[function].growth = std::min(found[function].growth - renamed, candidate.points);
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

  // The fraction of some growth that a function must account for to be reported as its cause. It is
  // higher for the allocator and the standard library, since nearly always their caller has
  // changed.
  double enough_for(u32 function) const {
    return candidates_[function].is_runtime ? 0.95 : 2.0 / 3;
  }

  Found deepest() const {
    constexpr std::size_t kMostSteps = 16;
    // If a function covers most of the program and has two regressions below it, reporting each is
    // more useful than reporting their common caller.
    constexpr double kEnoughForOneOfSeveral = 0.3;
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
      if (next == 0 && is_most_of_program(found.function)) {
        next = best_by([&](u32 function) {
          return !candidates_[function].is_runtime &&
                         callees[function].growth >= kEnoughForOneOfSeveral * found.growth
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
        sums[place] += judge_.growth_in(stack);
    });
    std::vector<u32> best{function};
    double most = -std::numeric_limits<double>::infinity();
    for_each_with(function, [&](const Stack& stack, std::size_t depth) {
      const auto path = stack.functions.first(depth);
      const auto places = places_of(path);
      const double growth = std::min(sums[places[0]], sums[places[1]]);
      const bool is_better =
          growth > most + 1e-9 ||
          (growth > most - 1e-9 && std::ranges::lexicographical_compare(path, best));
      if (stack.side != judge_.grown_side() || !is_better) return;
      best.assign(path.begin(), path.end());
      most = growth;
    });
    return best;
  }

  const MatchedRuns& runs_;
  const FunctionCosts& costs_;
  const GrowthJudge& judge_;
  std::vector<Candidate> candidates_;  // By function.
};
}  // namespace

std::vector<GrowthSite> find_causes(const MatchedRuns& runs, const FunctionCosts& costs,
                                    const GrowthJudge& judge, double least_points,
                                    double notable_points) {
  return CauseFinder(runs, costs, judge).find(least_points, notable_points);
}

FunctionTotals<double> growth_outside(std::span<const GrowthSite> causes, const MatchedRuns& runs,
                                      const GrowthJudge& judge) {
  FunctionTotals<double> growth;
  runs.for_each([&](const MatchedRuns::Stack& stack) {
    const auto is_in_stack = [&stack](const GrowthSite& cause) {
      return contains(cause.scope == kSelf ? stack.functions.last(1) : stack.functions,
                      cause.path.back());
    };
    if (std::ranges::none_of(causes, is_in_stack))
      growth.add_stack(stack.functions, judge.growth_in(stack));
  });
  return growth;
}

}  // namespace pipex::pipeline
