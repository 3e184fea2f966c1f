#pragma once
#include <dwarf.h>

#include <algorithm>
#include <array>

#include "formats/dwarf/call_frames.h"

namespace pipex::formats {
// The stack of a DWARF expression. Any misuse, and any value that is not known, spoils it for good.
class ValueStack {
 public:
  void push(std::optional<u64> value) {
    is_sound_ = is_sound_ && value && size_ < values_.size();
    if (is_sound_) values_[size_++] = *value;
  }
  u64 peek(u64 depth) {
    is_sound_ = is_sound_ && depth < size_;
    return is_sound_ ? values_[size_ - 1 - depth] : 0;
  }
  u64 pop() {
    const u64 top = peek(0);
    if (is_sound_) --size_;
    return top;
  }
  bool is_sound() const { return is_sound_; }

  // The operations that touch neither registers nor memory.
  void apply(const DwarfOperation& operation) {
    const u8 code = operation.code;
    if (code >= DW_OP_lit0 && code <= DW_OP_lit31) return push(code - DW_OP_lit0);
    if (code >= DW_OP_const1u && code <= DW_OP_consts) return push(operation.first);
    switch (code) {
      case DW_OP_nop:
        return;
      case DW_OP_dup:
        return push(peek(0));
      case DW_OP_over:
        return push(peek(1));
      case DW_OP_pick:
        return push(peek(operation.first));
      case DW_OP_drop:
        pop();
        return;
      case DW_OP_swap:
        return bury_top(2);
      case DW_OP_rot:
        return bury_top(3);
      case DW_OP_plus_uconst:
        return push(pop() + operation.first);
      case DW_OP_neg:
        return push(-pop());
      case DW_OP_not:
        return push(~pop());
      case DW_OP_abs:
        return push(static_cast<i64>(peek(0)) < 0 ? -pop() : pop());
      default:
        break;
    }
    const u64 right = pop();
    push(apply_binary(code, pop(), right));
  }

 private:
  static std::optional<u64> apply_binary(u8 code, u64 left, u64 right) {
    const auto signed_left = static_cast<i64>(left);
    const auto signed_right = static_cast<i64>(right);
    switch (code) {
      case DW_OP_plus:
        return left + right;
      case DW_OP_minus:
        return left - right;
      case DW_OP_mul:
        return left * right;
      case DW_OP_div:
        if (signed_right == -1) return -left;
        return right == 0 ? std::nullopt
                          : std::optional(static_cast<u64>(signed_left / signed_right));
      case DW_OP_mod:
        return right == 0 ? std::nullopt : std::optional(left % right);
      case DW_OP_and:
        return left & right;
      case DW_OP_or:
        return left | right;
      case DW_OP_xor:
        return left ^ right;
      case DW_OP_shl:
        return right < 64 ? left << right : 0;
      case DW_OP_shr:
        return right < 64 ? left >> right : 0;
      case DW_OP_shra:
        return static_cast<u64>(signed_left >> std::min<u64>(right, 63));
      case DW_OP_eq:
        return left == right;
      case DW_OP_ne:
        return left != right;
      case DW_OP_lt:
        return signed_left < signed_right;
      case DW_OP_le:
        return signed_left <= signed_right;
      case DW_OP_gt:
        return signed_left > signed_right;
      case DW_OP_ge:
        return signed_left >= signed_right;
      default:
        return std::nullopt;
    }
  }

  void bury_top(std::size_t count) {
    peek(count - 1);
    if (is_sound_)
      std::rotate(values_.data() + size_ - count, values_.data() + size_ - 1,
                  values_.data() + size_);
  }

  std::array<u64, 32> values_{};
  std::size_t size_ = 0;
  bool is_sound_ = true;
};
}  // namespace pipex::formats
