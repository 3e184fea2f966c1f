#include "pipeline/samples/name_hints.h"

#include <fmt/format.h>
#include <re2/re2.h>
#include <algorithm>

#include "formats/text/edit_distance.h"
#include "formats/text/escape.h"
#include "formats/text/lines.h"
#include "formats/text/short_name.h"
#include "pipeline/core/hash.h"

namespace pipex::pipeline {
namespace {
constexpr std::size_t kMostHints = 3, kLongestHint = 120;

// The fewest edits come first, and then the shortest name.
auto rank_of(const std::pair<const std::string, std::size_t>& hint) {
  return std::tuple(hint.second, hint.first.size(), std::string_view(hint.first));
}
}  // namespace

bool NameHints::Value::matches(Flag flag, std::string_view name) const {
  if (flag >= Flag::focus) return pattern.is_found_in(name);
  return flag == Flag::symbol_filter ? name.find(text) != std::string_view::npos : name == text;
}

void NameHints::Value::offer(Flag flag, std::string_view name) {
  for (const std::string& word : words) {
    const std::size_t edits = formats::edits_to_find(word, name.substr(0, 2 * kLongestHint));
    if (2 * edits >= word.size()) continue;
    const std::string shortened = flag >= Flag::symbols ? formats::short_name(name) : "";
    matches_short_name = matches_short_name || (flag != Flag::symbol_filter && shortened == text);
    // A pattern needs no template arguments.
    const auto [hint, is_new] = nearest.try_emplace(
        flag >= Flag::focus ? formats::without_template_arguments(name) : std::string(name), edits);
    hint->second = std::min(hint->second, edits);
    if (nearest.size() > kMostHints) nearest.erase(std::ranges::max_element(nearest, {}, rank_of));
  }
}

std::string NameHints::Value::advice(Flag flag) const {
  if (matches_short_name) return "; it is a short name, so add --short-names";
  std::map<decltype(rank_of(*nearest.begin())), std::string> ranked;
  for (const auto& hint : nearest) {
    const std::string_view start = formats::first_characters(hint.first, kLongestHint);
    ranked[rank_of(hint)] = fmt::format("'{}{}'", start, start == hint.first ? "" : "...");
  }
  std::string said;
  for (const auto& [rank, name] : ranked)
    said += (!said.empty()        ? ", "
             : ranked.size() == 1 ? "; the nearest name is "
                                  : "; the nearest names are ") +
            name;
  const bool may_skip_callers = flag == Flag::symbols || flag == Flag::symbol_filter;
  return may_skip_callers ? said + "; for a caller or an inlined function, use --focus" : said;
}

void NameHints::expect(Flag flag, const std::vector<std::string>& values) {
  constexpr std::size_t kLongestList = 8;
  flags_ += values.empty() ? 0 : 1;
  if (values.empty() || values.size() > kLongestList) return;
  Search& search = searches_.at(static_cast<std::size_t>(flag));
  search.is_open = true;
  for (std::string text : values) {
    Value& value = search.unmatched.emplace_back(Value{text});
    if (flag >= Flag::focus) value.pattern.add(text);
    RE2::GlobalReplace(&text, R"(^\^|\$$|\\|\.[*+])", "");
    for (const std::string_view word : formats::split(text, "|"))
      value.words.emplace_back(word.substr(0, formats::kLongestEditedWord));
  }
}

void NameHints::try_name(Flag flag, std::string_view name, std::string_view alias) {
  constexpr std::size_t kMostSeenNames = 16384;
  const std::size_t hash = hash_step(TextHash()(name), TextHash()(alias));
  const std::lock_guard lock(mutex_);
  Search& search = searches_.at(static_cast<std::size_t>(flag));
  if (search.tried.size() == kMostSeenNames) search.tried.clear();
  if (!search.tried.insert(hash).second) return;
  std::erase_if(search.unmatched, [&](const Value& value) {
    return value.matches(flag, name) || (!alias.empty() && value.matches(flag, alias));
  });
  for (Value& value : search.unmatched) value.offer(flag, name);
  search.is_open = !search.unmatched.empty();
}

std::vector<std::string> NameHints::warnings() const {
  constexpr std::array kNames{"comms", "dsos", "symbols", "symbol-filter",
                              "focus", "root", "show",    "peek"};
  const std::lock_guard lock(mutex_);
  std::vector<std::string> lines;
  for (std::size_t flag = 0; flag < searches_.size(); ++flag) {
    const Search& search = searches_.at(flag);
    if (search.tried.empty()) continue;
    for (const Value& value : search.unmatched)
      lines.push_back(fmt::format("--{} '{}' matches nothing{}{}", kNames.at(flag), value.text,
                                  flags_ > 1 ? " that the other flags select" : "",
                                  value.advice(static_cast<Flag>(flag))));
  }
  return lines;
}

}  // namespace pipex::pipeline
