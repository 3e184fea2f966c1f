#include "formats/x86_prologue.h"

#include "formats/x86_length.h"

namespace pipex::formats {

u64 x86_frame_size(Bytes code) {
  constexpr u8 kCall = 0xe8, kReturn = 0xc3, kPush = 0x50, kHighRegister = 0x41;
  u64 size = 0;
  while (const std::size_t length = x86_instruction_length(code, true)) {
    const std::string_view instruction = as_text(code.first(length));
    const auto last = static_cast<u8>(instruction.back());
    const auto first = static_cast<u8>(instruction[0]);
    if (first == kCall || first == kReturn) break;
    if ((length == 1 || (length == 2 && first == kHighRegister)) && last / 8 == kPush / 8) {
      size += 8;
    } else if (instruction.starts_with("\x48\x83\xec")) {  // sub $N,%rsp
      size += last;
    } else if (instruction.starts_with("\x48\x81\xec")) {
      size += load<u32>(&code[3]);
    } else if (instruction == "\x48\x83\xc4\x80") {  // add $-128,%rsp
      size += 128;
    }
    code = code.subspan(length);
  }
  return size;
}

}  // namespace pipex::formats
