#include "formats/x86_prologue.h"

#include "formats/x86_length.h"

namespace pipex::formats {
namespace {
constexpr char kCallOpcode = '\xe8', kReturnOpcode = '\xc3';

u64 bytes_pushed_by(std::string_view instruction) {
  constexpr u8 kPush = 0x50;
  const auto last = static_cast<u8>(instruction.back());
  if (instruction.size() == (instruction[0] == '\x41' ? 2 : 1) && last / 8 == kPush / 8) return 8;
  if (instruction.starts_with("\x48\x83\xec")) return last;  // sub $N,%rsp
  if (instruction.starts_with("\x48\x81\xec")) return load<u32>(&as_bytes(instruction)[3]);
  return instruction == "\x48\x83\xc4\x80" ? 128 : 0;  // add $-128,%rsp
}

bool moves_stack_by_a_variable(std::string_view instruction) {
  if (instruction.starts_with("\x48\x83\xe4") || instruction.starts_with("\x48\x81\xe4"))
    return true;  // and $N,%rsp
  // sub, mov or cmp %REG,%rsp, but for the epilogue's mov %rbp,%rsp. The cmp ends a loop that
  // touches each page of a large frame.
  return instruction.size() == 3 && (instruction[0] == '\x48' || instruction[0] == '\x4c') &&
         std::string_view("\x29\x89\x39").find(instruction[1]) != std::string_view::npos &&
         (instruction[2] & 0xc7) == 0xc4 && instruction != "\x48\x89\xec";
}
}  // namespace

X86Frame x86_frame_of(Bytes code) {
  constexpr std::size_t kLongestPrologue = 256;
  X86Frame frame;
  bool is_in_prologue = true;
  for (std::size_t at = 0;
       const std::size_t length = x86_instruction_length(code.subspan(at), true); at += length) {
    const std::string_view instruction = as_text(code.subspan(at, length));
    if (instruction[0] == kCallOpcode || instruction[0] == kReturnOpcode || at >= kLongestPrologue)
      is_in_prologue = false;
    const u64 pushed = bytes_pushed_by(instruction);
    if (is_in_prologue) frame.size += pushed;
    if (moves_stack_by_a_variable(instruction) ||
        (!is_in_prologue && pushed > kMostPushedArguments))
      frame.may_grow = true;
  }
  return frame;
}

std::optional<u64> x86_call_target(Bytes code, u64 return_address) {
  constexpr std::size_t kLength = 5;
  if (code.size() < kLength || as_text(code.last(kLength))[0] != kCallOpcode) return std::nullopt;
  return return_address + static_cast<u64>(i64{load<i32>(code.last(sizeof(i32)).data())});
}

}  // namespace pipex::formats
