#include "pipeline/samples/name_hints.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>
#include <algorithm>
#include <numeric>

#include "formats/text/escape.h"
#include "formats/text/lines.h"

namespace pipex::pipeline {
namespace {
constexpr std::size_t kMostHints = 3, kLongestWord = 64, kLongestHint = 200;

// The fewest edits that turn the word into a part of the name, whatever their case. Swapping two
// letters is one edit.
std::size_t edits_to_find(std::string_view word, std::string_view name) {
  const auto is_same = [&](std::size_t in_word, std::size_t in_name) {
    return std::tolower(static_cast<u8>(word[in_word])) ==
           std::tolower(static_cast<u8>(name[in_name]));
  };
  // The edits for each start of the word, where it ends at this letter and at the two before.
  std::array<std::size_t, kLongestWord + 1> here{};
  std::iota(here.begin(), here.end(), 0);
  auto before = here;
  std::size_t fewest = word.size();
  for (std::size_t at = 0; at < name.size(); ++at) {
    const auto two_before = std::exchange(before, here);
    for (std::size_t size = 1; size <= word.size(); ++size) {
      here[size] = std::min({before[size] + 1, here[size - 1] + 1,
                             before[size - 1] + (is_same(size - 1, at) ? 0 : 1)});
      if (size > 1 && at > 0 && is_same(size - 1, at - 1) && is_same(size - 2, at))
        here[size] = std::min(here[size], two_before[size - 2] + 1);
    }
    fewest = std::min(fewest, here[word.size()]);
  }
  return fewest;
}

std::string quoted_name(std::string_view name) {
  const std::string_view start = formats::first_characters(name, kLongestHint);
  return fmt::format("'{}{}'", start, start.size() < name.size() ? "..." : "");
}
}  // namespace

void NameHints::expect(Flag flag, std::vector<std::string> texts) {
  Search& search = searches_.at(static_cast<std::size_t>(flag));
  texts.resize(std::min(texts.size(), kMostHints));
  for (std::string text : texts) {
    RE2::GlobalReplace(&text, R"(^\^|\$$|\\|\.[*+])", "");
    for (const std::string_view word : formats::split(text, "|"))
      search.words.emplace_back(word.substr(0, kLongestWord));
  }
  search.is_open = !texts.empty();
  search.texts = std::move(texts);
}

void NameHints::note(Search& search, std::string_view name, bool matches) {
  constexpr std::size_t kMostRemembered = 16384;
  if (matches) {
    search.is_open = false;
    return;
  }
  const std::lock_guard lock(mutex_);
  if (search.tried.size() == kMostRemembered) search.tried.clear();
  if (!search.tried.insert(std::hash<std::string_view>()(name)).second) return;
  for (const std::string& word : search.words) {
    const std::size_t edits = edits_to_find(word, name.substr(0, 2 * kLongestHint));
    if (2 * edits >= word.size()) continue;
    search.nearest.emplace(edits, name.size(), quoted_name(name));
    if (search.nearest.size() > kMostHints) search.nearest.erase(--search.nearest.end());
  }
}

std::vector<std::string> NameHints::warnings() const {
  constexpr std::array kNames{"comms", "dsos", "symbols", "symbol-filter",
                              "focus", "root", "show",    "peek"};
  const std::lock_guard lock(mutex_);
  std::vector<std::string> lines;
  for (std::size_t flag = 0; flag < searches_.size(); ++flag) {
    const Search& search = searches_.at(flag);
    if (!search.is_open || search.tried.empty()) continue;
    std::vector<std::string> names;
    for (const auto& [edits, size, name] : search.nearest) {
      if (std::ranges::count(names, name) == 0) names.push_back(name);
    }
    lines.push_back(fmt::format("--{} '{}' matches nothing; {}{}", kNames.at(flag),
                                fmt::join(search.texts, "', '"),
                                names.empty()       ? "there is no similar name"
                                : names.size() == 1 ? "the nearest name is "
                                                    : "the nearest names are ",
                                fmt::join(names, ", ")));
  }
  return lines;
}

}  // namespace pipex::pipeline
