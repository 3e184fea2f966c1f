#include "formats/x86_length.h"

#include <algorithm>

namespace pipex::formats {
namespace {
// What follows each opcode, a row for each high nibble:
//   .  nothing            m  a ModRM byte       p  it is a prefix      !  it is no opcode
//   b  1 byte             B  ModRM and 1 byte   w  2 bytes             e  3 bytes
//   z  2 or 4 bytes       Z  ModRM and those    v  2, 4 or 8 bytes     a  an address
//   j  a near target      f  a far target       r  a ModRM byte that can name only registers
//   t  ModRM, and 1 byte if it is TEST          T  the same with 2 or 4 bytes
constexpr std::string_view kOneByteOpcodes =
    "mmmmbz..mmmmbz.!"
    "mmmmbz..mmmmbz.."
    "mmmmbzp.mmmmbzp."
    "mmmmbzp.mmmmbzp."
    "................"
    "................"
    "..mmppppzZbB...."
    "bbbbbbbbbbbbbbbb"
    "BZBBmmmmmmmmmmmm"
    "..........f....."
    "aaaa....bz......"
    "bbbbbbbbvvvvvvvv"
    "BBw.mmBZe.w..b.."
    "mmmmbb..mmmmmmmm"
    "bbbbbbbbjjfb...."
    "p.pp..tT......mm";
constexpr std::string_view kOpcodesAfter0f =
    "mmmm!.....!.!m.B"
    "mmmmmmmmmmmmmmmm"
    "rrrr!!!!mmmmmmmm"
    "......!.!!!!!!!!"
    "mmmmmmmmmmmmmmmm"
    "mmmmmmmmmmmmmmmm"
    "mmmmmmmmmmmmmmmm"
    "BBBBmmm.mm!!mmmm"
    "jjjjjjjjjjjjjjjj"
    "mmmmmmmmmmmmmmmm"
    "...mBmmm...mBmmm"
    "mmmmmmmmmmBmmmmm"
    "mmBmBBBm........"
    "mmmmmmmmmmmmmmmm"
    "mmmmmmmmmmmmmmmm"
    "mmmmmmmmmmmmmmmm";
static_assert(kOneByteOpcodes.size() == 256 && kOpcodesAfter0f.size() == 256);

class X86Scanner {
 public:
  X86Scanner(Bytes code, bool is_64_bit)
      : code_(code.first(std::min(code.size(), kLongestX86Instruction))), is_64_bit_(is_64_bit) {}

  std::size_t length() {
    skip_prefixes();
    const char form = read_opcode();
    const bool is_test = (peek() & 0x30) == 0;
    if (std::string_view("mBZtT").find(form) != std::string_view::npos) skip_memory_operand();
    if (is_test || (form != 't' && form != 'T')) at_ += size_of_constant(form);
    return form != '!' && at_ <= code_.size() ? at_ : 0;
  }

 private:
  u8 peek() const { return at_ < code_.size() ? std::to_integer<u8>(code_[at_]) : 0; }
  u8 take() {
    const u8 byte = peek();
    ++at_;
    return byte;
  }

  void skip_prefixes() {
    for (;; ++at_) {
      const u8 byte = peek();
      const bool is_rex = is_64_bit_ && byte >> 4 == 4;
      if (!is_rex && kOneByteOpcodes[byte] != 'p') return;
      is_wide_ = is_rex && (byte & 8) != 0;
      has_operand_prefix_ = has_operand_prefix_ || byte == 0x66;
      has_address_prefix_ = has_address_prefix_ || byte == 0x67;
    }
  }

  // Returns its letter, as in the tables.
  char read_opcode() {
    const u8 first = take();
    if (first == 0x0f) {
      const u8 second = take();
      return second == 0x38   ? read_opcode_of_map(2)
             : second == 0x3a ? read_opcode_of_map(3)
                              : kOpcodesAfter0f[second];
    }
    // In 32-bit code the prefixes of VEX and EVEX are also opcodes, which take only memory.
    const bool is_vector =
        (first == 0xc4 || first == 0xc5 || first == 0x62) && (is_64_bit_ || peek() >= 0xc0);
    const bool is_xop = first == 0x8f && (peek() & 0x1f) >= 8;
    if (!is_vector && !is_xop) return kOneByteOpcodes[first];
    const int map = first == 0xc5 ? 1 : peek() & (first == 0x62 ? 7 : 0x1f);
    at_ += first == 0xc5 ? 1 : first == 0x62 ? 3 : 2;
    return read_opcode_of_map(map);
  }

  char read_opcode_of_map(int map) {
    constexpr std::string_view kFormsByMap = "!?mB!mm!BmZ";
    const u8 opcode = take();
    if (map >= std::ssize(kFormsByMap)) return '!';
    if (map != 1) return kFormsByMap[map];
    return kOpcodesAfter0f[opcode] == 'B' ? 'B' : opcode == 0x77 ? '.' : 'm';
  }

  void skip_memory_operand() {
    const u8 operand = take();
    const int mode = operand >> 6;
    int base = operand & 7;
    if (mode == 3) return;
    const bool is_16_bit = !is_64_bit_ && has_address_prefix_;
    if (!is_16_bit && base == 4) base = take() & 7;
    if (mode == 1) ++at_;
    if (mode == 2 || (mode == 0 && base == (is_16_bit ? 6 : 5))) at_ += is_16_bit ? 2 : 4;
  }

  std::size_t size_of_constant(char form) const {
    const std::size_t operand_size = has_operand_prefix_ && !is_wide_ ? 2 : 4;
    switch (form) {
      case 'b':
      case 'B':
      case 'r':
      case 't':
        return 1;
      case 'w':
        return 2;
      case 'e':
        return 3;
      case 'z':
      case 'Z':
      case 'T':
        return operand_size;
      case 'v':
        return is_wide_ ? 8 : operand_size;
      case 'j':
        return is_64_bit_ ? 4 : operand_size;
      case 'f':
        return operand_size + 2;
      case 'a':
        return (is_64_bit_ ? 8U : 4U) / (has_address_prefix_ ? 2 : 1);
      default:
        return 0;
    }
  }

  Bytes code_;
  bool is_64_bit_;
  std::size_t at_ = 0;
  bool is_wide_ = false, has_operand_prefix_ = false, has_address_prefix_ = false;
};
}  // namespace

std::size_t x86_instruction_length(Bytes code, bool is_64_bit) {
  return X86Scanner(code, is_64_bit).length();
}
}  // namespace pipex::formats
