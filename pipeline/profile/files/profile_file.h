#pragma once

#include "pipeline/io/input.h"
#include "pipeline/profile/files/stack_importer.h"

namespace pipex::pipeline {

// A pprof or folded file, gzipped or not, read whole.
struct ProfileFile {
  enum class Kind : u8 { folded, pprof };
  // Is asked once the first bytes have told the kind.
  using OptionsFor = std::function<ImportOptions(Kind)>;

  // Throws DecodeError for a damaged file, and std::runtime_error for one that is of neither kind.
  ProfileFile(const Input& input, const OptionsFor& options_for, MemoryBudget& budget,
              Messages& messages);

  Profile profile;
  SampleCounts counts;
  Charge charge;
};

}  // namespace pipex::pipeline
