#pragma once

#include <vector>

#include "formats/dwarf/unwind_step.h"
#include "pipeline/symbols/unwind_rules.h"

namespace pipex::pipeline {

enum class StackEnding : u8 { whole, dump_too_short, file_missing, no_way_on };

// Adds to `chain` the user marker and the frames of a stack dump, written as the kernel would write
// return addresses: an interrupted frame's address goes out plus one.
StackEnding walk_stack(const formats::FrameState& state, const formats::Abi& abi,
                       const AddressSpace& maps, UnwindRules& rules, std::vector<u64>& chain);
// The same on any thread. It gives up at an address that the view cannot answer for.
std::optional<StackEnding> walk_stack(const formats::FrameState& state, const formats::Abi& abi,
                                      const AddressSpace& maps, UnwindRules::View& rules,
                                      std::vector<u64>& chain);

}  // namespace pipex::pipeline
