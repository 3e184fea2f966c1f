#pragma once

#include "pipeline/profile/profile.h"
#include "pipeline/symbols/generated_code.h"
#include "pipeline/symbols/problems.h"

namespace pipex::pipeline {

// Corrects the names of generated code by what is known now. It names the addresses that a perf map
// has gained, as when a JVM writes it at exit, and drops the names from a file that a later process
// wrote. Returns the new number of each entry, or nothing if the profile is as it was.
std::optional<std::vector<u32>> revise_generated_names(Profile& profile,
                                                       const GeneratedCode& generated,
                                                       SymbolProblems& problems, Details details);

}  // namespace pipex::pipeline
