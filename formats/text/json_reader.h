#pragma once

#include <functional>
#include <string_view>

#include "formats/random_access.h"

namespace pipex::formats {

// A value of a JSON document, or the start or the end of an object or an array.
struct JsonItem {
  enum class Kind : u8 { start, end, string, number, other };

  // Such as "nodes[].callFrame.url".
  std::string_view path;
  Kind kind;
  std::string_view text = {};
  double number = 0;
  u64 offset = 0;

  bool is(Kind wanted, std::string_view at) const { return kind == wanted && path == at; }
  // Throws DecodeError unless the number is whole, not negative and below `end`.
  u32 index_below(u64 end) const;
};

// Visits a document in its order, in constant memory. Throws DecodeError at damage, at nesting
// deeper than 64 levels, and at a string of more than 4 MiB.
void read_json(RandomAccess& file, const std::function<void(const JsonItem&)>& visit);

// Whether this is the start of an object, with one of the keys.
bool is_json_with_key(std::string_view start, std::initializer_list<std::string_view> keys);

}  // namespace pipex::formats
