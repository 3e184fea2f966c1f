#pragma once

#include "pipeline/profile/files/file_formats.h"

namespace pipex::pipeline {

// A damaged file gives nothing, since its names come last.
std::unique_ptr<FileImport> start_pprof_import(StackImporter& importer);

}  // namespace pipex::pipeline
