#pragma once

#include <optional>
#include <string>

#include "formats/bytes.h"

namespace pipex::formats {

// One line of `objdump -d --no-show-raw-insn`, of GNU or LLVM.
struct Instruction {
  // The "401136 <work+0x10>" in a call, a jump or a comment.
  struct Target {
    u64 address = 0;
    std::string label;
    std::size_t place = 0;  // In the text, which does not hold the label.
  };

  // Nothing for a line of another kind.
  static std::optional<Instruction> parse(std::string_view line);

  u64 address = 0;
  std::string text;
  std::optional<Target> target = {};
};

}  // namespace pipex::formats
