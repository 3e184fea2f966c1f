#pragma once

#include <vector>

#include "formats/dwarf/unwind_step.h"
#include "pipeline/event.h"
#include "pipeline/symbols/unwind_rules.h"

namespace pipex::pipeline {

enum class StackEnding : u8 {
  whole,
  dump_too_short,
  file_missing,
  no_way_on,
  too_deep,
  unmapped,
  untouched_page,
  frame_not_found,
  other_stack
};
constexpr std::size_t kStackEndings = 9;

// Unwinds one sample's stack dump.
struct StackWalk {
  // Adds to `chain` the user marker and the frames, written as the kernel would write return
  // addresses: an interrupted frame's address goes out plus one.
  StackEnding run(const formats::FrameState& start, std::vector<u64>& chain) const;

  const formats::Abi& abi;
  const AddressSpace& maps;
  UnwindRules::View& rules;
  // Looks up the unwind rule of JIT code, for an address with no rule in any file. Returns nothing
  // if there is none. Without a jitdump, it is called only for a frame whose callee had a rule.
  std::function<std::optional<formats::FrameRule>(u64 address)> generated_rule_at = {};
  bool has_jitdump = false;
  // The user frames that the kernel found by frame pointers, which go on where the dump ends.
  formats::Words kernel_chain = {};
  bool is_kernel_chain_cut = false;
  // Whether the function at an address starts a thread, and so needs no caller.
  std::function<bool(u64 address)> starts_thread = {};

 private:
  bool keeps_frame_pointer(const UnwindRules::Answer& answer) const;
  std::optional<std::size_t> place_in_kernel_chain(formats::FrameState state, u64 slot) const;
  StackEnding follow_kernel_chain(std::size_t first, bool trusts_all,
                                  std::vector<u64>& chain) const;
  StackEnding follow_stack_switch(std::size_t first_frame, std::vector<u64>& chain) const;
  std::optional<u64> find_frame_pointer(const formats::FrameState& state, u64 inside,
                                        const formats::FrameRule& rule) const;
};

}  // namespace pipex::pipeline
