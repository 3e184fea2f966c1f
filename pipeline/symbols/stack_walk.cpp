#include "pipeline/symbols/stack_walk.h"

#include <elf.h>
#include <utility>

#include "formats/x86_prologue.h"

namespace pipex::pipeline {

StackEnding StackWalk::run(const formats::FrameState& start, std::vector<u64>& chain) const {
  using Outcome = formats::FrameState::Step;
  using Code = UnwindRules::Code;
  constexpr std::size_t kMostFrames = 4096;
  formats::FrameState state = start;
  if (abi.link_register)
    state.set_address_mask(maps.address_mask(state.program_counter() | state.stack_start()));
  chain.push_back(formats::context::kUser);
  const std::size_t first_frame = chain.size();
  std::optional<UnwindRules::Answer> generated;
  bool was_interrupted = true;
  bool file_was_missing = false;
  bool callee_has_rule = false;
  for (std::size_t depth = 0; depth < kMostFrames; ++depth) {
    const u64 address = state.program_counter();
    const u64 inside = address - (was_interrupted ? 0 : 1);
    const UnwindRules::Answer* known = &rules.at(maps, inside, abi.register_count);
    if (known->compact && (depth == 0 || !was_interrupted) &&
        state.frame_pointer() != formats::Registers::kNotKnown && state.try_step(*known->compact))
        [[likely]] {
      chain.push_back(address);
      was_interrupted = false;
      callee_has_rule = true;
      continue;
    }
    if (known->code != Code::with_rule && generated_rule_at && (has_jitdump || callee_has_rule))
        [[unlikely]] {
      if (auto rule = generated_rule_at(inside))
        known = &generated.emplace(UnwindRules::Answer{Code::with_rule, std::move(*rule)});
    }
    const UnwindRules::Answer& answer = *known;
    if (answer.code == Code::unmapped && depth > 0) break;
    // Nothing calls a signal trampoline, so its address is exact too.
    const bool is_signal_frame =
        answer.rule.is_signal_frame || answer.code == Code::arm64_signal_return;
    chain.push_back(address + (depth > 0 && (was_interrupted || is_signal_frame) ? 1 : 0));
    file_was_missing = file_was_missing || answer.code == Code::without_file;

    Outcome step = Outcome::stuck;
    if (answer.code == Code::with_rule) {
      if (state.frame_pointer() == formats::Registers::kNotKnown &&
          answer.rule.frame_address.empty() && answer.rule.base_register == abi.frame_pointer)
          [[unlikely]] {
        const auto frame = find_frame_pointer(state, inside, answer.rule);
        if (!frame) return StackEnding::frame_not_found;
        state.set_frame_pointer(*frame);
      }
      step = state.step(answer.rule);
    } else if (answer.code == Code::arm64_signal_return) {
      step = state.step_through_arm64_signal_frame();
    } else if (answer.code == Code::x86_clone_call) {
      step = state.step_out_of_x86_clone();
    } else if (answer.code == Code::plt_stub && was_interrupted) {
      step = state.step_by_link_register();
    } else if (answer.code == Code::go_stack_switch) {
      return follow_stack_switch(first_frame, chain);
    } else if (answer.code == Code::unmapped) {
      return StackEnding::unmapped;
    } else {
      step = state.step_by_frame_pointer();
    }
    if (step == Outcome::outermost && answer.code != Code::without_file) return StackEnding::whole;
    if (step == Outcome::stack_too_short && !file_was_missing) {
      // Go's unwind tables do not tell of the frame pointer that its functions keep.
      const auto first = place_in_kernel_chain(start, state.unread_address());
      return first ? follow_kernel_chain(*first, !keeps_frame_pointer(answer), chain)
                   : StackEnding::dump_too_short;
    }
    if (step != Outcome::done) break;
    was_interrupted = is_signal_frame;
    callee_has_rule = answer.code == Code::with_rule;
  }
  return file_was_missing ? StackEnding::file_missing : StackEnding::no_way_on;
}

bool StackWalk::keeps_frame_pointer(const UnwindRules::Answer& answer) const {
  const formats::FrameRule& rule = answer.rule;
  if (answer.code != UnwindRules::Code::with_rule)
    return answer.code == UnwindRules::Code::without_rule;
  return abi.link_register ? rule.saves(abi.frame_pointer) && rule.saves(*abi.link_register)
                           : rule.frame_address.empty() && rule.base_register == abi.frame_pointer;
}

// Which entry the kernel read from `slot`, the first return address that lies past the dump.
std::optional<std::size_t> StackWalk::place_in_kernel_chain(formats::FrameState state,
                                                            u64 slot) const {
  using Outcome = formats::FrameState::Step;
  for (std::size_t at = 1; at < kernel_chain.size(); ++at) {
    const Outcome step = state.step_by_frame_pointer();
    if (step == Outcome::stack_too_short && state.unread_address() == slot) return at;
    if (step != Outcome::done || state.program_counter() != kernel_chain[at]) break;
  }
  return std::nullopt;
}

// After a function with no frame pointer, the next entry may be that of a more distant caller.
StackEnding StackWalk::follow_kernel_chain(std::size_t first, bool trusts_all,
                                           std::vector<u64>& chain) const {
  for (std::size_t at = first; at < kernel_chain.size(); ++at) {
    const u64 address = kernel_chain[at];
    if (address == 0) return StackEnding::whole;
    const UnwindRules::Answer& answer = rules.at(maps, address - 1, abi.register_count);
    if (answer.code == UnwindRules::Code::unmapped) return StackEnding::dump_too_short;
    chain.push_back(address);
    if (answer.rule.is_outermost) return StackEnding::whole;
    if (!trusts_all && !keeps_frame_pointer(answer))
      return starts_thread(address - 1) ? StackEnding::whole : StackEnding::dump_too_short;
  }
  return is_kernel_chain_cut ? StackEnding::too_deep : StackEnding::whole;
}

// Continues past a Go stack switch with the kernel's frame-pointer chain, since the dump holds only
// one of the two stacks. That chain lacks each unwound frame whose callee keeps no frame pointer,
// and C code may have broken it.
StackEnding StackWalk::follow_stack_switch(std::size_t first_frame, std::vector<u64>& chain) const {
  std::size_t next = 0;
  for (const u64 address : std::span(chain).subspan(first_frame))
    next += next < kernel_chain.size() && kernel_chain[next] == address ? 1 : 0;
  if (next == 0) return StackEnding::other_stack;
  if (next == kernel_chain.size())
    return kernel_chain[next - 1] == chain.back() ? StackEnding::whole : StackEnding::other_stack;
  if (maps.find(kernel_chain[next]) != maps.find(chain.back())) return StackEnding::other_stack;
  if (follow_kernel_chain(next, true, chain) == StackEnding::too_deep) return StackEnding::too_deep;
  const UnwindRules::Answer& root = rules.at(maps, chain.back() - 1, abi.register_count);
  return root.rule.is_outermost || root.code == UnwindRules::Code::go_stack_switch
             ? StackEnding::whole
             : StackEnding::other_stack;
}

// Of a thread that was already blocked, only the stack pointer and the address are known. The
// function's prologue says how far above the stack pointer its frame pointer is, but for a few
// arguments that it may have pushed.
std::optional<u64> StackWalk::find_frame_pointer(const formats::FrameState& state, u64 inside,
                                                 const formats::FrameRule& rule) const {
  constexpr u64 kLongestFunction = 64 * kKiB, kLongestEntry = 32;
  if (abi.machine != EM_X86_64) return std::nullopt;
  const Buffer code = rules.code_before(maps, inside, kLongestFunction);
  const auto is_based_on_it = [&](std::size_t offset) {
    return keeps_frame_pointer(rules.at(maps, inside - code.size() + offset, abi.register_count));
  };
  std::size_t body = 0;
  for (std::size_t at = code.size(); body == 0 && at > 0;) {
    at = formats::as_text(code).rfind(formats::kX86SetFramePointer, at - 1);
    if (at == std::string_view::npos) return std::nullopt;
    const std::size_t next = at + formats::kX86SetFramePointer.size();
    if (!is_based_on_it(at) && is_based_on_it(next)) body = next;
  }
  if (body == 0) return std::nullopt;
  const auto [size, may_grow] = formats::x86_frame_of(Bytes(code).subspan(body));
  const u64 least = state.stack_pointer() + size;
  for (u64 frame = formats::align_up(least, 16); frame <= least + formats::kMostPushedArguments;
       frame += 16) {
    formats::FrameState caller = state;
    caller.set_frame_pointer(frame);
    if (caller.step(rule) != formats::FrameState::Step::done) continue;
    const u64 address = caller.program_counter();
    if (rules.at(maps, address - 1, abi.register_count).code == UnwindRules::Code::unmapped)
      continue;
    if (!may_grow) return frame;
    // The frame may have grown, and that space may hold stale return addresses. So check that the
    // call before this return address targets this function.
    const auto callee = formats::x86_call_target(rules.code_before(maps, address, 8), address);
    if (callee && inside - code.size() + body - *callee <= kLongestEntry) return frame;
  }
  return std::nullopt;
}

}  // namespace pipex::pipeline
