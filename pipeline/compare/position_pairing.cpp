#include "pipeline/compare/position_pairing.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace pipex::pipeline {
namespace {
using PositionUses = std::map<Position, NameUse>;

// A pair of very unlike weights is more likely two functions, of which sampling missed one each.
bool may_be_one(double before, double after) {
  constexpr double kLight = 0.5, kMostRatio = 20;
  return std::max(before, after) < std::max(kLight, kMostRatio * std::min(before, after));
}

// An edit moves functions up or down, but keeps their order and their columns.
std::optional<PositionNumbers> paired_in_order(const PositionUses& uses, double least_percent) {
  std::array<std::vector<const PositionUses::value_type*>, 2> heavy;
  for (std::size_t side = 0; side < 2; ++side) {
    for (const auto& use : uses) {
      if (use.second.is_on(side) && use.second.percent[side] >= least_percent)
        heavy[side].push_back(&use);
    }
  }
  if (heavy[0].size() != heavy[1].size() || heavy[0].size() < 2) return std::nullopt;
  PositionNumbers numbers;
  for (u32 rank = 0; rank < heavy[0].size(); ++rank) {
    const auto& [before, after] = std::tie(*heavy[0][rank], *heavy[1][rank]);
    if (before.first.column != after.first.column ||
        !may_be_one(before.second.percent[0], after.second.percent[1]))
      return std::nullopt;
    numbers[0][before.first] = numbers[1][after.first] = rank + 1;
  }
  return numbers;
}

// For a script that has not changed, unless a heavy position is on one side only.
std::optional<PositionNumbers> paired_in_place(const PositionUses& uses) {
  PositionNumbers numbers;
  for (const auto& [position, use] : uses) {
    if (!may_be_one(use.percent[0], use.percent[1])) return std::nullopt;
    if (!use.is_on(0) || !use.is_on(1)) continue;
    const auto number = static_cast<u32>(numbers[1].size()) + 1;
    numbers[0][position] = numbers[1][position] = number;
  }
  return numbers;
}
// By how many points the shares of the paired functions differ in all.
double mismatch_of(const PositionNumbers& numbers, const PositionUses& uses) {
  std::map<u32, double> changes;
  for (std::size_t side = 0; side < 2; ++side) {
    for (const auto& [position, number] : numbers[side])
      changes[number] += (side == 0 ? -1 : 1) * uses.at(position).percent[side];
  }
  double sum = 0;
  for (const auto& [number, change] : changes) sum += std::abs(change);
  return sum;
}

// Closures mostly keep their numbers, so their order counts only if it fits far better.
PositionNumbers paired_closures(const PositionUses& uses) {
  PositionNumbers same;
  std::map<u64, u32> numbers;
  for (const auto& [position, use] : uses)
    same[0][position] = same[1][position] =
        numbers.try_emplace(position.closure, numbers.size() + 1).first->second;
  for (const double least_percent : {0.0, 0.1, 0.5}) {
    const auto moved = paired_in_order(uses, least_percent);
    if (moved && 2 * mismatch_of(*moved, uses) < mismatch_of(same, uses)) return *moved;
  }
  return same;
}
}  // namespace

PositionNumbers pair_positions(const PositionUses& uses) {
  // Different positions are certainly different functions only if they occur in the same run.
  u64 seen = 0;
  u64 seen_twice = 0;
  for (const auto& [position, use] : uses) {
    seen_twice |= seen & use.runs;
    seen |= use.runs;
  }
  if (seen_twice == 0) return {};
  const auto is_another_closure = [&uses](const PositionUses::value_type& use) {
    return use.first.closure != uses.begin()->first.closure;
  };
  if (std::ranges::any_of(uses, is_another_closure)) return paired_closures(uses);
  if (auto numbers = paired_in_order(uses, 0)) return *numbers;
  if (auto numbers = paired_in_place(uses)) return *numbers;
  for (const double least_percent : {0.1, 0.5, 2.0}) {
    if (auto numbers = paired_in_order(uses, least_percent)) return *numbers;
  }
  return {};
}

}  // namespace pipex::pipeline
