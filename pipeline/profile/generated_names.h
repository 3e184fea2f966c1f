#pragma once

#include "pipeline/profile/profile.h"
#include "pipeline/symbols/generated_code.h"
#include "pipeline/symbols/problems.h"

namespace pipex::pipeline {

// Symbolizes JIT frames again with current information. It names addresses added to a perf map
// since, as when a JVM writes the map at exit, and drops names taken from a file that a later
// process wrote. Returns each entry's new number, or nothing if the profile is unchanged.
std::optional<std::vector<u32>> revise_generated_names(Profile& profile,
                                                       const GeneratedCode& generated,
                                                       SymbolProblems& problems, Details details);

}  // namespace pipex::pipeline
