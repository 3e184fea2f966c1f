#pragma once

#include "pipeline/profile/files/file_formats.h"

namespace pipex::pipeline {

// For what `perf script` prints.
std::unique_ptr<FileImport> start_script_import(StackImporter& importer);

}  // namespace pipex::pipeline
