#pragma once
#include "formats/bytes.h"

namespace pipex::formats {
constexpr std::size_t kLongestX86Instruction = 15;

// The length of the instruction that `code` starts with. Zero if it is cut short or has no length.
std::size_t x86_instruction_length(Bytes code, bool is_64_bit);
}  // namespace pipex::formats
