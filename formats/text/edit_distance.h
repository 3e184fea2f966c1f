#pragma once

#include <cstddef>
#include <string_view>

namespace pipex::formats {

inline constexpr std::size_t kLongestEditedWord = 64;

// The fewest edits that turn the word into a part of the name, whatever their case. Swapping two
// letters is one edit. Only the first kLongestEditedWord letters of the word count.
std::size_t edits_to_find(std::string_view word, std::string_view name);

}  // namespace pipex::formats
