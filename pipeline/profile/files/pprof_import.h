#pragma once

#include "formats/random_access.h"
#include "pipeline/profile/files/stack_importer.h"

namespace pipex::pipeline {

// Reads an inflated pprof file into a profile. Throws DecodeError and UnusableFile.
void import_pprof(formats::RandomAccess& file, const ImportOptions& options, MemoryBudget& budget,
                  StackImporter& importer, Profile& profile);

}  // namespace pipex::pipeline
