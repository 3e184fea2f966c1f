#include "formats/text/edit_distance.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <numeric>
#include <utility>

#include "formats/bytes.h"

namespace pipex::formats {

std::size_t edits_to_find(std::string_view word, std::string_view name) {
  word = word.substr(0, kLongestEditedWord);
  const auto is_same = [&](std::size_t in_word, std::size_t in_name) {
    return std::tolower(static_cast<u8>(word[in_word])) ==
           std::tolower(static_cast<u8>(name[in_name]));
  };
  // Three rows of the edit table: the distance for each prefix of the word, for matches that end at
  // this letter of the name and at the two letters before it.
  std::array<std::size_t, kLongestEditedWord + 1> here{};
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

}  // namespace pipex::formats
