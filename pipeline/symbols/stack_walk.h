#pragma once

#include <vector>

#include "formats/dwarf/unwind_step.h"
#include "pipeline/event.h"
#include "pipeline/symbols/unwind_rules.h"

namespace pipex::pipeline {

// What a sample has to walk.
struct StackDump {
  const formats::Abi* abi = nullptr;  // Null if it has nothing that can be walked.
  formats::Registers registers;
  Bytes stack;

  static StackDump of(const Event& sample, const formats::SampleTail& tail,
                      std::string_view architecture) {
    const bool can_walk = !formats::is_guest(sample.mode()) && tail.user_registers.mask != 0;
    return {!can_walk ? nullptr : formats::Abi::find(architecture, tail.user_registers.abi),
            tail.user_registers, tail.user_stack};
  }
  std::optional<formats::FrameState> first_frame() const {
    return abi != nullptr ? formats::FrameState::from_sample(*abi, registers, stack) : std::nullopt;
  }
};

enum class StackEnding : u8 { whole, dump_too_short, file_missing, no_way_on };

// For an address that no file has a rule for. Null if it has none either.
using GeneratedRuleAt = std::function<const formats::FrameRule*(u64 address)>;

// Adds to `chain` the user marker and the frames of a stack dump, written as the kernel would write
// return addresses: an interrupted frame's address goes out plus one.
StackEnding walk_stack(const formats::FrameState& state, const formats::Abi& abi,
                       const AddressSpace& maps, UnwindRules& rules, std::vector<u64>& chain,
                       const GeneratedRuleAt& generated_rule_at = {});
// The same on any thread. It gives up at an address that the view cannot answer for.
std::optional<StackEnding> walk_stack(const formats::FrameState& state, const formats::Abi& abi,
                                      const AddressSpace& maps, UnwindRules::View& rules,
                                      std::vector<u64>& chain);

}  // namespace pipex::pipeline
