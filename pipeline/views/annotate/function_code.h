#pragma once

#include "pipeline/tables/hot_functions.h"
#include "pipeline/views/annotate/objdump.h"
#include "pipeline/views/annotate/profile_binaries.h"

namespace pipex::pipeline {

// The instructions of a function, with their weights and their source.
struct FunctionCode {
  struct Step {
    u64 address = 0;
    std::string text = {};  // With its target named.
    Weight weight = {};
    std::vector<SourcePlace> places = {};  // The outer function first, and demangled.
  };

  // Where there is no code to be had, the steps are only the sampled addresses, with no text.
  FunctionCode(const Profile& profile, const HotFunction& function, ProfileBinaries& binaries,
               const Objdump& objdump, u64 most_bytes);

  std::vector<Step> steps;
  std::string problem;  // Why they have no text.
  Weight unplaced;      // Of samples whose address is not known.
};

}  // namespace pipex::pipeline
