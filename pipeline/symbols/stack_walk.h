#pragma once

#include <vector>

#include "formats/dwarf/unwind_step.h"
#include "pipeline/event.h"
#include "pipeline/symbols/unwind_rules.h"

namespace pipex::pipeline {

enum class StackEnding : u8 { whole, dump_too_short, file_missing, no_way_on };

// For an address that no file has a rule for. Nothing if it has none either.
using GeneratedRuleAt = std::function<std::optional<formats::FrameRule>(u64 address)>;

// Adds to `chain` the user marker and the frames of a stack dump, written as the kernel would write
// return addresses: an interrupted frame's address goes out plus one.
StackEnding walk_stack(formats::FrameState state, const formats::Abi& abi, const AddressSpace& maps,
                       UnwindRules::View& rules, const GeneratedRuleAt& generated_rule_at,
                       std::vector<u64>& chain);

}  // namespace pipex::pipeline
