#pragma once

#include <vector>

#include "formats/perf/sample_layout.h"
#include "pipeline/symbols/unwind_rules.h"

// Corrections to callchains that the kernel has walked by frame pointers. Each returns whether it
// has changed the chain.
namespace pipex::pipeline {

// On powerpc the kernel always adds the link register, so one entry may be stale.
bool drop_stale_link_register(std::vector<u64>& chain, const AddressSpace& maps,
                              UnwindRules::View& rules);

// On arm64 it never does, so a leaf's caller may be missing.
bool insert_link_register(std::vector<u64>& chain, const formats::Registers& registers,
                          const AddressSpace& maps, UnwindRules::View& rules);

// With --call-graph lbr the CPU's list of open calls takes the place of the user frames.
bool use_branch_calls(std::vector<u64>& chain, const formats::Branches& calls);

}  // namespace pipex::pipeline
