#include "pipeline/views/diff/name_matching.h"

#include <algorithm>
#include <map>

#include "formats/text/stable_name.h"

namespace pipex::pipeline {
namespace {
using Position = formats::StableName::Position;

// Where the names of one stable name are, on one side, with their shares. A map keeps them in
// order.
using Places = std::map<Position, double>;
// The number of each place that is a function of its own, from one.
using Numbering = std::array<std::map<Position, u32>, 2>;

// A pair of very unlike weights is more likely two functions, of which sampling missed one each.
bool may_be_one(double before, double after) {
  constexpr double kLight = 0.5, kMostRatio = 20;
  return std::max(before, after) < std::max(kLight, kMostRatio * std::min(before, after));
}

// An edit moves functions up or down, but keeps their order and their columns.
std::optional<Numbering> paired_in_order(const std::array<Places, 2>& places,
                                         double least_percent) {
  std::array<std::vector<const Places::value_type*>, 2> heavy;
  for (std::size_t side = 0; side < 2; ++side) {
    for (const auto& place : places[side]) {
      if (place.second >= least_percent) heavy[side].push_back(&place);
    }
  }
  if (heavy[0].size() != heavy[1].size() || heavy[0].size() < 2) return std::nullopt;
  Numbering numbering;
  for (u32 rank = 0; rank < heavy[0].size(); ++rank) {
    const auto& [before, after] = std::tie(*heavy[0][rank], *heavy[1][rank]);
    if (before.first.column != after.first.column || !may_be_one(before.second, after.second))
      return std::nullopt;
    numbering[0][before.first] = numbering[1][after.first] = rank + 1;
  }
  return numbering;
}

// For a script that has not changed, unless a heavy place is on one side only.
std::optional<Numbering> paired_by_place(const std::array<Places, 2>& places) {
  Numbering numbering;
  for (std::size_t side = 0; side < 2; ++side) {
    for (const auto& [position, percent] : places[side]) {
      const auto other = places[1 - side].find(position);
      if (!may_be_one(percent, other != places[1 - side].end() ? other->second : 0))
        return std::nullopt;
      if (side == 1 || other == places[1].end()) continue;
      const auto number = static_cast<u32>(numbering[1].size()) + 1;
      numbering[0][position] = numbering[1][position] = number;
    }
  }
  return numbering;
}

class Matcher {
 public:
  Matcher(const StringPool& names, std::span<const NameUse> uses, NameMatching& matching)
      : names_(names), uses_(uses), matching_(matching) {}

  void match_all() {
    std::vector<std::pair<StringId, StringId>> by_stable_name;
    for (StringId name = 1; name < uses_.size(); ++name) {
      if (uses_[name].percent[0] + uses_[name].percent[1] > 0)
        by_stable_name.emplace_back(matching_.texts.intern(stabilize_(names_[name]).name), name);
    }
    std::ranges::sort(by_stable_name, {}, [this](const auto& entry) {
      return std::pair(matching_.texts[entry.first], names_[entry.second]);
    });
    std::vector<StringId> group;
    for (std::size_t at = 0; at < by_stable_name.size(); ++at) {
      group.push_back(by_stable_name[at].second);
      if (at + 1 < by_stable_name.size() &&
          by_stable_name[at + 1].first == by_stable_name[at].first)
        continue;
      match(by_stable_name[at].first, group);
      group.clear();
    }
  }

 private:
  // Names that one run has at several places are several functions. Where it is not clear which is
  // which, they count as one: that may hide a shift between them, but raises no false alarm.
  Numbering numbering_of(std::span<const StringId> group,
                         std::span<const Position> positions) const {
    std::array<Places, 2> places;
    std::map<Position, u64> runs;
    for (std::size_t at = 0; at < group.size(); ++at) {
      runs[positions[at]] |= uses_[group[at]].runs;
      for (std::size_t side = 0; side < 2; ++side) {
        if (const double percent = uses_[group[at]].percent[side]; percent > 0)
          places[side][positions[at]] += percent;
      }
    }
    u64 seen = 0;
    u64 seen_twice = 0;
    for (const auto& [position, bits] : runs) {
      seen_twice |= seen & bits;
      seen |= bits;
    }
    if (seen_twice == 0) return {};
    if (auto numbering = paired_in_order(places, 0)) return *numbering;
    if (auto numbering = paired_by_place(places)) return *numbering;
    for (const double least_percent : {0.1, 0.5, 2.0}) {
      if (auto numbering = paired_in_order(places, least_percent)) return *numbering;
    }
    return {};
  }

  void match(StringId stable_name, std::span<const StringId> group) {
    const auto first = static_cast<u32>(matching_.name_of.size());
    matching_.name_of.push_back(group.size() == 1 ? matching_.texts.intern(names_[group[0]])
                                                  : stable_name);
    for (const StringId name : group)
      matching_.function_of[0][name] = matching_.function_of[1][name] = first;
    if (group.size() == 1) return;

    std::vector<Position> positions;
    positions.reserve(group.size());
    for (const StringId name : group) positions.push_back(stabilize_(names_[name]).position);
    const Numbering numbering = numbering_of(group, positions);
    matching_.name_of.resize(first + 1 + numbering[1].size());
    for (std::size_t at = 0; at < group.size(); ++at) {
      for (std::size_t side = 0; side < 2; ++side) {
        const auto number = numbering[side].find(positions[at]);
        if (number == numbering[side].end() || uses_[group[at]].percent[side] == 0) continue;
        matching_.function_of[side][group[at]] = first + number->second;
        if (side == 1)
          matching_.name_of[first + number->second] = matching_.texts.intern(names_[group[at]]);
      }
    }
  }

  const StringPool& names_;
  std::span<const NameUse> uses_;
  NameMatching& matching_;
  formats::NameStabilizer stabilize_;
};
}  // namespace

NameMatching::NameMatching(const StringPool& names, std::span<const NameUse> uses)
    : function_of{std::vector<u32>(names.size()), std::vector<u32>(names.size())}, name_of(1) {
  Matcher(names, uses, *this).match_all();
}

}  // namespace pipex::pipeline
