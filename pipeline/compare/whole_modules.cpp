#include "pipeline/compare/whole_modules.h"

#include <algorithm>

namespace pipex::pipeline {
namespace {
// Sampling, and changes to the program, keep the two sides from matching more closely than this.
constexpr double kMostRatio = 4;
}  // namespace

WholeModules::WholeModules(std::span<const Function> functions)
    : functions_(functions), whole_of_(functions.size()) {
  for (const Function& function : functions)
    (function.is_unnamed ? unnamed_ : named_)[function.module] += function.use;
  for (const Side side : kSides) find_on(side);
}

void WholeModules::find_on(Side unnamed_side) {
  constexpr double kLeastPercent = 0.5;
  const Side named_side = other_side(unnamed_side);
  std::vector<StringId> candidates;
  for (const auto& [module, use] : unnamed_) {
    if (use.percent[unnamed_side] >= std::max(kLeastPercent, kMostRatio * use.percent[named_side]))
      candidates.push_back(module);
  }
  std::ranges::sort(candidates, {}, [&](StringId module) {
    return std::pair(-unnamed_.at(module).self_percent[unnamed_side], module);
  });
  std::vector<StringId> unknown_on_named_side;
  for (const StringId module : candidates) {
    if (named_[module].is_on(named_side)) {
      join_known_module(module, unnamed_side, unnamed_.at(module).percent[unnamed_side]);
    } else {
      unknown_on_named_side.push_back(module);
    }
  }
  if (!unknown_on_named_side.empty()) join_by_elimination(unknown_on_named_side, unnamed_side);
}

void WholeModules::join_known_module(StringId module, Side unnamed_side, double unnamed_percent) {
  double one_sided_percent = 0;
  for (const Function& function : functions_) {
    if (function.module == module && !function.use.is_on(unnamed_side))
      one_sided_percent += function.use.percent[other_side(unnamed_side)];
  }
  // Else it is stripped on both sides, and its unnamed code has really changed.
  if (one_sided_percent < unnamed_percent / kMostRatio) return;
  for (std::size_t at = 0; at < functions_.size(); ++at) {
    if (functions_[at].module == module) whole_of_[at] = module;
  }
  modules_.push_back({module, unnamed_side});
}

// A folded file names no modules, and a binary may have been renamed. Then the unnamed code is
// paired with the functions that only the other side has, if their weights are alike.
void WholeModules::join_by_elimination(const std::vector<StringId>& modules, Side unnamed_side) {
  constexpr double kSlackPercent = 1;
  const Side named_side = other_side(unnamed_side);
  const auto is_candidate = [&](StringId module) { return contains(modules, module); };
  std::vector<std::size_t> members;
  NameUse unnamed;
  NameUse partners;
  bool has_named_partner = false;
  for (std::size_t at = 0; at < functions_.size(); ++at) {
    const auto& [module, is_unnamed, use] = functions_[at];
    if (whole_of_[at] != 0) continue;
    if (is_candidate(module)) {
      if (is_unnamed) unnamed += use;
      members.push_back(at);
    } else if (!use.is_on(unnamed_side) &&
               (module == 0 ||
                !(named_[module].is_on(unnamed_side) || unnamed_[module].is_on(unnamed_side)))) {
      partners += use;
      has_named_partner |= !is_unnamed;
      members.push_back(at);
    }
  }
  const auto [least, most] =
      std::minmax(unnamed.self_percent[unnamed_side], partners.self_percent[named_side]);
  if (partners.percent[named_side] < unnamed.percent[unnamed_side] / kMostRatio ||
      most > kMostRatio * least + kSlackPercent)
    return;
  for (const std::size_t at : members) whole_of_[at] = modules[0];
  if (has_named_partner) modules_.push_back({modules[0], unnamed_side});
}

}  // namespace pipex::pipeline
