#include "pipeline/compare/name_matching.h"

#include <fmt/core.h>
#include <algorithm>
#include <bitset>
#include <filesystem>
#include <set>

#include "pipeline/compare/position_pairing.h"
#include "pipeline/compare/renames.h"
#include "pipeline/io/files.h"

namespace pipex::pipeline {
namespace {
using NameId = RunStacks::NameId;
// Names that are equal once the parts that vary between builds are removed.
using Group = std::span<const NameId>;

// A signature and the name of a source file. Either may be unknown.
struct Variant {
  std::string_view signature, file;

  bool is_more_exact_than(const Variant& other) const {
    return *this != other && (other.signature.empty() || other.signature == signature) &&
           (other.file.empty() || other.file == file);
  }
  auto operator<=>(const Variant&) const = default;
};
struct Members {
  std::vector<NameId> names;
  NameUse use;

  void take(const Members& other) {
    names.insert(names.end(), other.names.begin(), other.names.end());
    use += other.use;
  }
};
using Variants = std::map<Variant, Members>;

// Debug data may lack a part for some of a function's code, which then joins the rest of it.
void join_inexact_variants(Variants& variants) {
  constexpr std::size_t kMostVariants = 256;  // This takes their square.
  if (variants.size() > kMostVariants) return;
  for (auto variant = variants.begin(); variant != variants.end();) {
    const auto is_more_exact = [&](const auto& other) {
      return other.first.is_more_exact_than(variant->first);
    };
    if (std::ranges::count_if(variants, is_more_exact) != 1) {
      ++variant;
      continue;
    }
    std::ranges::find_if(variants, is_more_exact)->second.take(variant->second);
    variant = variants.erase(variant);
  }
}

// If each side has variants that the other lacks, a signature has changed or a file was renamed.
void join_one_sided_variants(Variants& variants) {
  const auto is_only_on = [](Side side) {
    return [side](const auto& variant) { return !variant.second.use.is_on(other_side(side)); };
  };
  if (std::ranges::none_of(variants, is_only_on(kBase)) ||
      std::ranges::none_of(variants, is_only_on(kNew)))
    return;
  Members joined;
  Variant heaviest;
  double most_percent = 0;
  std::erase_if(variants, [&](const auto& variant) {
    if (!is_only_on(kBase)(variant) && !is_only_on(kNew)(variant)) return false;
    joined.take(variant.second);
    if (variant.second.use.percent[kNew] > most_percent)
      std::tie(heaviest, most_percent) = std::pair(variant.first, variant.second.use.percent[kNew]);
    return true;
  });
  variants[heaviest] = std::move(joined);
}

class Matcher {
 public:
  Matcher(const RunStacks& log, std::span<const NameUse> uses, NameMatching& matching)
      : log_(log), uses_(uses), matching_(matching), stable_names_(uses.size()) {}

  void match_all() {
    const std::vector<Group> groups = find_groups();
    std::vector<WholeModules::Function> summaries;
    summaries.reserve(groups.size());
    for (const Group group : groups) summaries.push_back(summary_of(group));
    const WholeModules wholes(summaries);
    matching_.whole_modules = wholes.modules();
    std::map<StringId, u32> function_of_module;
    for (std::size_t at = 0; at < groups.size(); ++at) {
      if (const StringId module = wholes.whole_of(at); module != 0) {
        u32& function = function_of_module[module];
        if (function == 0) function = add_function(std::string(matching_.texts[module]), true);
        assign(groups[at], function);
      } else {
        match(groups[at], summaries[at].is_unnamed);
      }
    }
  }

 private:
  const RunStacks::Name& name(NameId id) const { return log_.names()[id]; }
  std::string_view text_of(NameId id) const { return log_.text(name(id).text); }
  std::string_view full_text_of(NameId id) const {
    return name(id).with_position != 0 ? log_.text(name(id).with_position) : text_of(id);
  }

  std::vector<Group> find_groups() {
    for (NameId id = 1; id < uses_.size(); ++id) {
      if (uses_[id].weight() == 0) continue;
      stable_names_[id] = matching_.texts.intern(stabilize_(text_of(id)).name);
      sorted_.push_back(id);
    }
    join_renames();
    std::ranges::sort(sorted_, {}, [this](NameId id) {
      return std::tuple(matching_.texts[stable_names_[id]], text_of(id),
                        log_.text(name(id).signature), log_.text(name(id).file),
                        log_.text(name(id).module), full_text_of(id));
    });
    std::vector<Group> groups;
    for (auto first = sorted_.begin(); first != sorted_.end();) {
      const auto end = std::find_if(first, sorted_.end(), [&](NameId id) {
        return stable_names_[id] != stable_names_[*first];
      });
      groups.emplace_back(first, end);
      first = end;
    }
    return groups;
  }

  void join_renames() {
    std::vector<std::bitset<2>> sides(matching_.texts.size());  // By stable name.
    for (const NameId id : sorted_) {
      for (const Side side : kSides) {
        if (uses_[id].is_on(side)) sides[stable_names_[id]].set(side);
      }
    }
    std::map<std::string_view, NameUse> one_sided;
    for (const NameId id : sorted_) {
      if (!name(id).is_unnamed() && !sides[stable_names_[id]].all())
        one_sided[matching_.texts[stable_names_[id]]] += uses_[id];
    }
    const auto renames = find_renames(one_sided);
    for (const NameId id : sorted_) {
      if (const auto joined = renames.find(matching_.texts[stable_names_[id]]);
          joined != renames.end())
        stable_names_[id] = matching_.texts.intern(joined->second);
    }
  }

  WholeModules::Function summary_of(Group group) {
    WholeModules::Function summary;
    for (const NameId id : group) summary.use += uses_[id];
    const NameId heaviest = *std::ranges::max_element(group, {}, [this](NameId id) {
      return std::pair(name(id).module != 0, uses_[id].weight());
    });
    summary.is_unnamed = name(heaviest).is_unnamed();
    const auto [label, is_new] = stable_labels_.try_emplace(name(heaviest).module);
    if (is_new) label->second = matching_.texts.intern(stabilize_(log_.text(label->first)).name);
    summary.module = label->second;
    return summary;
  }

  // A template's arguments may be closures, whose numbers change.
  std::string_view stable_signature_of(NameId id, Group group) {
    const std::string_view signature = log_.text(name(id).signature);
    if (group.size() == 1 || signature.find_first_of("#$") == std::string_view::npos)
      return signature;
    return matching_.texts[matching_.texts.intern(stabilize_(signature).name)];
  }

  // A signature or source file is used only if all runs with this name have it. Folded files have
  // neither.
  Variants variants_of(Group group) {
    u64 runs = 0;
    u64 with_signature = 0;
    u64 with_file = 0;
    for (const NameId id : group) {
      runs |= uses_[id].runs;
      if (name(id).signature != 0) with_signature |= uses_[id].runs;
      if (name(id).file != 0) with_file |= uses_[id].runs;
    }
    Variants variants;
    for (const NameId id : group)
      variants[{with_signature == runs ? stable_signature_of(id, group) : "",
                with_file == runs ? base_name_of(log_.text(name(id).file)) : ""}]
          .take({{id}, uses_[id]});
    join_inexact_variants(variants);
    join_one_sided_variants(variants);
    return variants;
  }

  // Adds a signature or file to a name only where needed to distinguish it within its group.
  void match(Group group, bool is_unnamed) {
    const Variants variants = variants_of(group);
    std::map<std::string_view, int> files_by_signature;
    for (const auto& [variant, members] : variants) ++files_by_signature[variant.signature];
    for (const auto& [variant, members] : variants) {
      std::string suffix(files_by_signature.size() > 1 ? variant.signature : "");
      if (files_by_signature[variant.signature] > 1 && !variant.file.empty())
        suffix += fmt::format(" ({})", variant.file);
      match_positions(members.names, suffix, is_unnamed);
    }
  }

  Position position_of(NameId id) const {
    Position position = stabilize_(full_text_of(id)).position;
    if (position.directory.empty())
      position.directory =
          std::filesystem::path(log_.text(name(id).file)).lexically_normal().parent_path();
    return position;
  }

  // A directory counts only if one side has two. It is unknown for code that is from a header.
  std::vector<Position> positions_of(Group names) const {
    std::vector<Position> positions;
    std::array<std::set<std::string>, 2> directories;
    for (const NameId id : names) {
      const std::string& directory = positions.emplace_back(position_of(id)).directory;
      for (const Side side : kSides) {
        if (uses_[id].is_on(side) && !directory.empty()) directories[side].insert(directory);
      }
    }
    if (directories[kBase].size() < 2 && directories[kNew].size() < 2) {
      for (Position& position : positions) position.directory.clear();
    }
    return positions;
  }

  void match_positions(Group names, const std::string& suffix, bool is_unnamed) {
    const bool has_one_spelling =
        std::ranges::all_of(names, [&](NameId id) { return name(id).text == name(names[0]).text; });
    const std::string_view common =
        has_one_spelling ? text_of(names[0]) : matching_.texts[stable_names_[names[0]]];
    assign(names, add_function(std::string(common) + suffix, is_unnamed));
    if (names.size() == 1) return;

    const bool has_one_full_text = std::ranges::all_of(
        names, [&](NameId id) { return full_text_of(id) == full_text_of(names[0]); });
    const std::vector<Position> positions = positions_of(names);
    std::map<Position, NameUse> uses;
    for (std::size_t at = 0; at < names.size(); ++at) uses[positions[at]] += uses_[names[at]];
    const PositionNumbers numbers = pair_positions(uses);
    std::vector<u32> functions(numbers[kNew].size() + 1);
    for (const Side side : {kNew, kBase}) {
      for (std::size_t at = 0; at < names.size(); ++at) {
        const auto number = numbers[side].find(positions[at]);
        if (number == numbers[side].end() || !uses_[names[at]].is_on(side)) continue;
        u32& function = functions[number->second];
        const std::string& directory = positions[at].directory;
        if (function == 0)
          function =
              add_function(has_one_full_text
                               ? fmt::format("{}{} in {}", common, suffix,
                                             directory.empty() ? "an unknown directory" : directory)
                               : std::string(full_text_of(names[at])) + suffix,
                           is_unnamed);
        matching_.function_of[side][names[at]] = function;
      }
    }
  }

  u32 add_function(const std::string& wanted_name, bool is_unnamed) {
    StringId id = matching_.texts.intern(wanted_name);
    for (int copy = 2; id < is_taken_.size() && is_taken_[id]; ++copy)
      id = matching_.texts.intern(fmt::format("{} #{}", wanted_name, copy));
    is_taken_.resize(matching_.texts.size());
    is_taken_[id] = true;
    matching_.functions.push_back({id, is_unnamed});
    return static_cast<u32>(matching_.functions.size() - 1);
  }
  void assign(Group names, u32 function) {
    for (const NameId id : names)
      matching_.function_of[kBase][id] = matching_.function_of[kNew][id] = function;
  }

  const RunStacks& log_;
  std::span<const NameUse> uses_;
  NameMatching& matching_;
  formats::NameStabilizer stabilize_;
  std::vector<StringId> stable_names_;          // By name, in the matching's texts.
  std::map<StringId, StringId> stable_labels_;  // Of modules, likewise.
  std::vector<NameId> sorted_;
  std::vector<bool> is_taken_;  // By text.
};
}  // namespace

NameMatching::NameMatching(const RunStacks& log, std::span<const NameUse> uses)
    : function_of{std::vector<u32>(uses.size()), std::vector<u32>(uses.size())}, functions(1) {
  Matcher(log, uses, *this).match_all();
}

}  // namespace pipex::pipeline
