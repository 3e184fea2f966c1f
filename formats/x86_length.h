#pragma once
#include "formats/bytes.h"

namespace pipex::formats {
constexpr std::size_t kLongestX86Instruction = 15;

// No library serves here. Capstone 4 gets 1,350 of the 335,736 instructions of glibc 2.36 wrong,
// which this gets right, and Debian has no archive of Zydis to link into the static binary.
//
// The length of the instruction that `code` starts with. Zero if it is cut short or has no length.
std::size_t x86_instruction_length(Bytes code, bool is_64_bit);
}  // namespace pipex::formats
