#pragma once

#include "pipeline/profile/files/file_formats.h"

namespace pipex::pipeline {

// For speedscope's own JSON, with sampled or evented profiles.
std::unique_ptr<FileImport> start_speedscope_import(StackImporter& importer);

}  // namespace pipex::pipeline
