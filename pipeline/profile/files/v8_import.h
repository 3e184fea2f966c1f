#pragma once

#include "pipeline/profile/files/file_formats.h"

namespace pipex::pipeline {

// For the .cpuprofile files of Node and of Chrome's DevTools.
std::unique_ptr<FileImport> start_v8_import(StackImporter& importer);

}  // namespace pipex::pipeline
