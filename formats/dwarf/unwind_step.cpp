#include "formats/dwarf/unwind_step.h"

#include <elf.h>

#include <utility>

#include "formats/dwarf/value_stack.h"

namespace pipex::formats {
namespace {
// DWARF numbers the registers as each ABI's supplement says, and perf as the kernel's perf_regs.h.
constexpr Abi kAmd64{
    .machine = EM_X86_64,
    .word_size = 8,
    .register_count = 16,
    .stack_pointer = 7,
    .frame_pointer = 6,
    .link_register = std::nullopt,
    .perf_program_counter = 8,
    // rax, rdx, rcx, rbx, rsi, rdi, rbp, rsp, and r8 to r15, which perf has after the segments.
    .perf_number = {0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23}};
constexpr Abi kI386{.machine = EM_386,
                    .word_size = 4,
                    .register_count = 8,
                    .stack_pointer = 4,
                    .frame_pointer = 5,
                    .link_register = std::nullopt,
                    .perf_program_counter = 8,
                    // eax, ecx, edx, ebx, esp, ebp, esi, edi.
                    .perf_number = {0, 2, 3, 1, 7, 6, 4, 5},
                    .code_address_mask = 0xffffffff};
constexpr Abi kArm64{
    .machine = EM_AARCH64,
    .word_size = 8,
    .register_count = 32,
    .stack_pointer = 31,
    .frame_pointer = 29,
    .link_register = 30,
    .perf_program_counter = 32,
    // x0 to x30 and sp, which both number alike.
    .perf_number = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                    16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31},
    // Above a user address of 48 bits lies the pointer authentication code. A walk that knows the
    // maps narrows or widens this.
    .code_address_mask = (u64{1} << 48) - 1};

}  // namespace

const Abi* Abi::find(std::string_view architecture, u64 perf_abi) {
  if (kHostIsBigEndian) return nullptr;  // Stack dumps keep the recorder's byte order.
  const bool is_32_bit = perf_abi == Registers::kAbi32;
  if (architecture == "x86_64") return is_32_bit ? &kI386 : &kAmd64;
  if (architecture == "i686" || architecture == "i386") return &kI386;
  return architecture == "aarch64" && !is_32_bit ? &kArm64 : nullptr;
}

std::optional<CompactRule> CompactRule::of(const FrameRule& rule) {
  constexpr i32 kWord = 8;
  if (!rule.frame_address.empty() || rule.is_outermost || rule.is_signal_frame ||
      rule.base_register >= Abi::kMostRegisters || !std::in_range<i32>(rule.base_offset) ||
      rule.saved.size() > kMostSaved || !rule.saves(rule.return_register))
    return std::nullopt;
  CompactRule compact{.base_offset = static_cast<i32>(rule.base_offset),
                      .base_register = rule.base_register};
  for (const FrameRule::Saved& saved : rule.saved) {
    if (!saved.expression.empty() || saved.number >= Abi::kMostRegisters || saved.offset > -kWord ||
        !std::in_range<u16>(-i64{saved.offset}))
      return std::nullopt;
    const auto depth = static_cast<u16>(-saved.offset);
    if (saved.number == rule.return_register) compact.return_depth = depth;
    compact.deepest = std::max(compact.deepest, depth);
    compact.saved_mask |= u64{1} << saved.number;
    compact.depths[compact.count] = depth;
    compact.numbers[compact.count++] = saved.number;
  }
  return compact;
}

std::optional<FrameState> FrameState::from_sample(const Abi& abi, const Registers& registers,
                                                  Bytes stack) {
  if (!registers.has(abi.perf_program_counter) ||
      !registers.has(abi.perf_number[abi.stack_pointer]))
    return std::nullopt;
  FrameState state(abi, stack);
  const std::array<u64, 64> values = registers.by_number();
  for (unsigned number = 0; number < abi.register_count; ++number) {
    if (registers.has(abi.perf_number[number])) state.set(number, values[abi.perf_number[number]]);
  }
  state.program_counter_ = registers[abi.perf_program_counter];
  state.set(abi.register_count, state.program_counter_);  // The PLT's expression reads it.
  state.stack_start_ = state.values_[abi.stack_pointer];
  return state;
}

[[gnu::always_inline]] inline void FrameState::set(unsigned number, std::optional<u64> value) {
  if (number >= values_.size()) return;
  values_[number] = value.value_or(0);
  known_ = (known_ & ~(u64{1} << number)) | u64{value.has_value()} << number;
}

// Were it called, its result would go through memory, and stall each step.
[[gnu::always_inline]] inline std::optional<u64> FrameState::read(u64 address) {
  if (abi_->word_size == 4) address &= 0xffffffff;
  const u64 offset = address - stack_start_;
  if (offset >= stack_.size() || stack_.size() - offset < abi_->word_size) {
    read_past_dump_ = read_past_dump_ || address >= stack_start_;
    unread_address_ = address;
    return std::nullopt;
  }
  return abi_->word_size == 8 ? load<u64>(&stack_[offset]) : load<u32>(&stack_[offset]);
}

std::optional<u64> FrameState::evaluate(const DwarfExpression& expression,
                                        std::optional<u64> frame_address, bool& is_value) {
  const auto plus = [](std::optional<u64> base, u64 offset) {
    return base ? std::optional(*base + offset) : base;
  };
  ValueStack stack;
  int fuel = 1000;  // An expression can loop.
  for (auto at = expression.begin(); at != expression.end() && stack.is_sound();) {
    if (--fuel == 0) return std::nullopt;
    const DwarfOperation& operation = *at++;
    const u8 code = operation.code;
    if (code >= DW_OP_breg0 && code <= DW_OP_breg31) {
      stack.push(plus(value(code - DW_OP_breg0), operation.first));
    } else if (code == DW_OP_bregx) {
      stack.push(plus(value(operation.first), operation.second));
    } else if (code == DW_OP_regx || (code >= DW_OP_reg0 && code <= DW_OP_reg31)) {
      stack.push(value(code == DW_OP_regx ? operation.first : code - DW_OP_reg0));
      is_value = true;
    } else if (code == DW_OP_call_frame_cfa) {
      stack.push(frame_address);
    } else if (code == DW_OP_stack_value) {
      is_value = true;
    } else if (code == DW_OP_deref || code == DW_OP_deref_size) {
      const auto word = read(stack.pop());
      const bool is_narrow = code == DW_OP_deref_size && operation.first < 8;
      stack.push(word && is_narrow ? *word & ((u64{1} << 8 * operation.first) - 1) : word);
    } else if (code != DW_OP_skip && code != DW_OP_bra) {
      stack.apply(operation);
    } else if (code == DW_OP_skip || stack.pop() != 0) {
      const u64 target =
          operation.offset + 3 + static_cast<u64>(static_cast<std::int16_t>(operation.first));
      at = std::ranges::find(expression, target, &DwarfOperation::offset);
    }
  }
  const u64 result = stack.pop();
  return stack.is_sound() ? std::optional(result) : std::nullopt;
}

[[gnu::always_inline]] inline FrameState::Step FrameState::enter_caller(
    std::optional<u64> return_address, u64 stack_pointer, u64 callee_stack_pointer) {
  if (!return_address) return read_past_dump_ ? Step::stack_too_short : Step::stuck;
  const u64 address = *return_address & address_mask_;
  if (address == 0) return Step::outermost;
  if (stack_pointer < callee_stack_pointer ||
      (stack_pointer == callee_stack_pointer && address == program_counter_))
    return Step::stuck;
  program_counter_ = address;
  set(abi_->stack_pointer, stack_pointer);
  set(abi_->register_count, address);
  return Step::done;
}

FrameState::Step FrameState::step(const FrameRule& rule) {
  if (rule.is_outermost) return Step::outermost;
  read_past_dump_ = false;
  bool is_value = false;
  std::optional<u64> frame_address = value(rule.base_register);
  if (frame_address) *frame_address += static_cast<u64>(rule.base_offset);
  if (!rule.frame_address.empty())
    frame_address = evaluate(rule.frame_address, std::nullopt, is_value);
  if (!frame_address) return read_past_dump_ ? Step::stack_too_short : Step::stuck;

  // Expressions read the callee's registers, so none is changed until all are computed.
  std::array<u64, Abi::kMostRegisters + 1>
      restored;  // NOLINT(*-member-init): filled as it is used.
  u64 found = 0;
  const std::size_t count = std::min(rule.saved.size(), restored.size());
  for (std::size_t i = 0; i < count; ++i) {
    const auto& saved = rule.saved[i];
    is_value = false;
    auto result = saved.expression.empty() ? *frame_address + static_cast<u64>(saved.offset)
                                           : evaluate(saved.expression, frame_address, is_value);
    // Late in an epilogue the slot lies below the stack pointer, and the register is restored.
    const bool was_popped = result && !is_value && *result < stack_start_;
    if (result && !is_value) result = was_popped ? value(saved.number) : read(*result);
    restored[i] = result.value_or(0);
    found |= u64{result.has_value()} << i;
  }
  const u64 callee_stack_pointer = values_[abi_->stack_pointer];
  set(abi_->stack_pointer, frame_address);
  for (std::size_t i = 0; i < count; ++i)
    set(rule.saved[i].number, ((found >> i) & 1) != 0 ? std::optional(restored[i]) : std::nullopt);
  // A signal handler may run on another stack, below or above.
  return enter_caller(value(rule.return_register), values_[abi_->stack_pointer],
                      rule.is_signal_frame ? 0 : callee_stack_pointer);
}

FrameState::Step FrameState::step_by_frame_pointer() {
  read_past_dump_ = false;
  const auto frame = value(abi_->frame_pointer);
  const u64 callee_stack_pointer = values_[abi_->stack_pointer];
  if (frame == u64{0}) return Step::outermost;  // As the ABIs mark it.
  if (!frame || *frame < callee_stack_pointer || *frame % abi_->word_size != 0 ||
      *frame - callee_stack_pointer > 16 * kMiB)
    return Step::stuck;
  set(abi_->frame_pointer, read(*frame));
  return enter_caller(read(*frame + abi_->word_size), *frame + u64{2} * abi_->word_size,
                      callee_stack_pointer);
}

FrameState::Step FrameState::step_by_link_register() {
  read_past_dump_ = false;
  const u64 stack_pointer = values_[abi_->stack_pointer];
  if (abi_->link_register)
    return enter_caller(value(*abi_->link_register), stack_pointer, stack_pointer);
  return enter_caller(read(stack_pointer), stack_pointer + abi_->word_size, stack_pointer);
}

FrameState::Step FrameState::step_out_of_x86_clone() {
  constexpr u64 kRax = 0;
  const auto result = value(kRax);
  if (!result) return Step::stuck;
  return *result == 0 ? Step::outermost : step_by_link_register();
}

FrameState::Step FrameState::step_through_arm64_signal_frame() {
  constexpr u64 kRegistersAt =
      128 + 176 + 8;  // After siginfo, the start of ucontext and the fault address.
  read_past_dump_ = false;
  const u64 registers = values_[abi_->stack_pointer] + kRegistersAt;
  for (unsigned number = 0; number < abi_->register_count; ++number)
    set(number, read(registers + u64{8} * number));
  return enter_caller(read(registers + u64{8} * abi_->register_count), values_[abi_->stack_pointer],
                      0);
}
}  // namespace pipex::formats
