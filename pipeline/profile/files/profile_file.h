#pragma once

#include "pipeline/io/input.h"
#include "pipeline/profile/files/file_formats.h"

namespace pipex::pipeline {

// Another tool's profile, plain or inside gzip or zstd, read whole.
struct ProfileFile {
  // Called once the format has been detected from the first bytes.
  using OptionsFor = std::function<ImportOptions(const FileFormat&)>;

  // Throws DecodeError if damage leaves nothing, and std::runtime_error for a file in no format
  // that pipex reads.
  ProfileFile(const Input& input, const OptionsFor& options_for, MemoryBudget& budget,
              Messages& messages);

  // Takes the profile of an importer that has finished.
  ProfileFile(StackImporter& importer, MemoryBudget& budget, Messages& messages)
      : charge(budget, Owner::results) {
    take(importer, budget, messages);
  }

  Profile profile;
  SampleCounts counts;
  std::optional<formats::DecodeError> damage;
  Charge charge;

 private:
  void take(StackImporter& importer, MemoryBudget& budget, Messages& messages);
};

}  // namespace pipex::pipeline
