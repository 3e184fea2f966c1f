#pragma once
#include <string>

#include "formats/text/decimal.h"

namespace pipex::formats {
// A line of a folded file, the input of flame graph tools: "root;caller;leaf 123".
struct FoldedEntry {
  enum class Kind : u8 { stack, comment, neither };

  Kind kind = Kind::neither;
  std::string_view stack = {};
  Decimal weight = {};
  bool may_be_the_other = false;  // It starts with '#', so it may be a stack or a comment.
  bool ends_in_two_numbers = false;

  static FoldedEntry parse(std::string_view line);
};

// A frame without the "_[k]" or the like that a collapser may have marked its kind with.
std::string_view without_annotation(std::string_view frame);
// A name as the collapsers write it: printable, and with ':' for ';'.
std::string folded_name(std::string_view name);
// The same, with '_' for a blank.
std::string folded_command(std::string_view name);
}  // namespace pipex::formats
