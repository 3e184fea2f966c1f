#pragma once

#include "pipeline/profile/files/file_formats.h"

namespace pipex::pipeline {

// For the input of flame graph tools: "root;caller;leaf 123".
std::unique_ptr<FileImport> start_folded_import(StackImporter& importer);

}  // namespace pipex::pipeline
