#pragma once
#include <array>

#include "formats/dwarf/call_frames.h"
#include "formats/perf/sample_layout.h"

namespace pipex::formats {
// How the registers of one kind of task are numbered.
struct Abi {
  static constexpr unsigned kMostRegisters = 33;

  u16 machine = 0;  // As ELF numbers it.
  u8 word_size = 8;
  u8 register_count = 0;  // By DWARF's numbering, without the program counter.
  u8 stack_pointer = 0, frame_pointer = 0;
  std::optional<u8> link_register;
  u8 perf_program_counter = 0;
  std::array<u8, kMostRegisters> perf_number{};  // Of each DWARF register.
  u64 code_address_mask = ~u64{0};               // Clears a pointer authentication code.

  // Null for tasks that cannot be unwound. `architecture` is as uname gives it.
  static const Abi* find(std::string_view architecture, u64 perf_abi);
};

// A rule that only loads the return address and some registers from below the frame address, as
// nearly all do. It has no pointers and fits a cache line, so a step takes one load to find it.
struct CompactRule {
  static std::optional<CompactRule> of(const FrameRule& rule);

  static constexpr std::size_t kMostSaved = 12;
  u64 saved_mask = 0;
  i32 base_offset = 0;
  u8 base_register = 0, count = 0;
  // These count bytes down from the frame address.
  u16 deepest = 0, return_depth = 0;
  std::array<u16, kMostSaved> depths{};
  std::array<u8, kMostSaved> numbers{};
};

// The registers of one frame, and the dump of the stack that they point into.
class FrameState {
 public:
  enum class Step { done, outermost, stack_too_short, stuck };

  // Nothing if the sample lacks the program counter or the stack pointer.
  static std::optional<FrameState> from_sample(const Abi& abi, const Registers& registers,
                                               Bytes stack);

  // On arm64: the bits of a return address that are no authentication code.
  void set_address_mask(u64 mask) { address_mask_ = mask; }
  u64 stack_start() const { return stack_start_; }
  u64 program_counter() const { return program_counter_; }
  u64 stack_pointer() const { return values_[abi_->stack_pointer]; }
  u64 frame_pointer() const { return values_[abi_->frame_pointer]; }
  void set_frame_pointer(u64 value) { values_[abi_->frame_pointer] = value; }
  // After `stack_too_short`: where the return address is, which a step reads last.
  u64 unread_address() const { return unread_address_; }
  // Each of these moves to the caller's frame if it returns `done`.
  Step step(const FrameRule& rule);
  // The fast path of `step`, for the common case. If it returns false, nothing has changed.
  bool try_step(const CompactRule& rule) {
    const u64 frame_address = values_[rule.base_register] + static_cast<u64>(rule.base_offset);
    const u64 end = frame_address - stack_start_;
    if (((known_ >> rule.base_register) & 1) == 0 || end > stack_.size() || end < rule.deepest ||
        frame_address <= stack_pointer() || ((rule.saved_mask >> abi_->stack_pointer) & 1) != 0 ||
        abi_->word_size != 8)
      return false;
    const std::byte* const frame = stack_.data() + end;
    const u64 address = load<u64>(frame - rule.return_depth) & address_mask_;
    if (address == 0) return false;
    values_[abi_->stack_pointer] = frame_address;
    for (std::size_t i = 0; i < rule.count; ++i)
      values_[rule.numbers[i]] = load<u64>(frame - rule.depths[i]);
    known_ |= rule.saved_mask;
    program_counter_ = values_[abi_->register_count] = address;
    return true;
  }
  Step step_by_frame_pointer();
  // For code with no frame, such as a PLT stub that has no CFI.
  Step step_by_link_register();
  // At the system call that creates a thread. The parent has no frame there, and the child no
  // caller.
  Step step_out_of_x86_clone();
  // For the kernel's arm64 signal trampoline, whose CFI is left out or omits the registers.
  Step step_through_arm64_signal_frame();

 private:
  FrameState(const Abi& abi, Bytes stack)
      : abi_(&abi), stack_(stack), address_mask_(abi.code_address_mask) {}
  std::optional<u64> value(u64 number) const {
    return number < values_.size() && ((known_ >> number) & 1) != 0 ? std::optional(values_[number])
                                                                    : std::nullopt;
  }
  void set(unsigned number, std::optional<u64> value);
  std::optional<u64> read(u64 address);
  // Sets `is_value` if the result is the register's value rather than its address.
  std::optional<u64> evaluate(const DwarfExpression& expression, std::optional<u64> frame_address,
                              bool& is_value);
  Step enter_caller(std::optional<u64> return_address, u64 stack_pointer, u64 callee_stack_pointer);

  const Abi* abi_;
  Bytes stack_;
  u64 address_mask_, stack_start_ = 0, program_counter_ = 0, known_ = 0;
  u64 unread_address_ = 0;
  std::array<u64, Abi::kMostRegisters> values_{};
  bool read_past_dump_ = false;
};
}  // namespace pipex::formats
