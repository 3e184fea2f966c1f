#include "formats/x86_prologue.h"

#include "formats/x86_length.h"

namespace pipex::formats {
namespace {
u64 bytes_pushed_by(std::string_view instruction) {
  constexpr u8 kPush = 0x50;
  const auto last = static_cast<u8>(instruction.back());
  if (instruction.size() == (instruction[0] == '\x41' ? 2 : 1) && last / 8 == kPush / 8) return 8;
  if (instruction.starts_with("\x48\x83\xec")) return last;  // sub $N,%rsp
  if (instruction.starts_with("\x48\x81\xec")) return load<u32>(&as_bytes(instruction)[3]);
  return instruction == "\x48\x83\xc4\x80" ? 128 : 0;  // add $-128,%rsp
}

// As for alloca, an array of variable length, or variables with a large alignment.
bool moves_stack_by_a_variable(std::string_view instruction) {
  if (instruction.starts_with("\x48\x83\xe4") || instruction.starts_with("\x48\x81\xe4"))
    return true;  // and $N,%rsp
  // sub %REG,%rsp or mov %REG,%rsp, but for the epilogue's mov %rbp,%rsp.
  return instruction.size() == 3 && (instruction[0] == '\x48' || instruction[0] == '\x4c') &&
         (instruction[1] == '\x29' || instruction[1] == '\x89') &&
         (instruction[2] & 0xc7) == 0xc4 && instruction != "\x48\x89\xec";
}
}  // namespace

std::optional<u64> x86_frame_size(Bytes code) {
  constexpr char kCall = '\xe8', kReturn = '\xc3';
  constexpr std::size_t kLongestPrologue = 256;
  u64 size = 0;
  bool is_in_prologue = true;
  for (std::size_t at = 0;
       const std::size_t length = x86_instruction_length(code.subspan(at), true); at += length) {
    const std::string_view instruction = as_text(code.subspan(at, length));
    if (moves_stack_by_a_variable(instruction)) return std::nullopt;
    if (instruction[0] == kCall || instruction[0] == kReturn || at >= kLongestPrologue)
      is_in_prologue = false;
    if (is_in_prologue) size += bytes_pushed_by(instruction);
  }
  return size;
}

}  // namespace pipex::formats
