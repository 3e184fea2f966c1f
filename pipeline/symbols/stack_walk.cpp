#include "pipeline/symbols/stack_walk.h"

#include <utility>

namespace pipex::pipeline {

StackEnding walk_stack(formats::FrameState state, const formats::Abi& abi, const AddressSpace& maps,
                       UnwindRules::View& rules, const GeneratedRuleAt& generated_rule_at,
                       std::vector<u64>& chain) {
  using Outcome = formats::FrameState::Step;
  using Code = UnwindRules::Code;
  constexpr std::size_t kMostFrames = 4096;
  if (abi.link_register)
    state.set_address_mask(maps.address_mask(state.program_counter() | state.stack_start()));
  chain.push_back(formats::context::kUser);
  std::optional<UnwindRules::Answer> generated;
  bool was_interrupted = true;
  bool file_was_missing = false;
  for (std::size_t depth = 0; depth < kMostFrames; ++depth) {
    const u64 address = state.program_counter();
    const u64 inside = address - (was_interrupted ? 0 : 1);
    const UnwindRules::Answer* known = &rules.at(maps, inside, abi.register_count);
    if (generated_rule_at && known->code != Code::with_rule) [[unlikely]] {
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
      step = state.step(answer.rule);
    } else if (answer.code == Code::arm64_signal_return) {
      step = state.step_through_arm64_signal_frame();
    } else if (answer.code == Code::plt_stub && was_interrupted) {
      step = state.step_by_link_register();
    } else if (answer.code != Code::unmapped) {
      step = state.step_by_frame_pointer();
    }
    if (step == Outcome::outermost && answer.code != Code::without_file) return StackEnding::whole;
    if (step == Outcome::stack_too_short && !file_was_missing) return StackEnding::dump_too_short;
    if (step != Outcome::done) break;
    was_interrupted = is_signal_frame;
  }
  return file_was_missing ? StackEnding::file_missing : StackEnding::no_way_on;
}
}  // namespace pipex::pipeline
