#pragma once

#include "formats/random_access.h"
#include "pipeline/profile/files/file_formats.h"

namespace pipex::pipeline {

// For the input of flame graph tools: "root;caller;leaf 123".
std::unique_ptr<FileImport> start_folded_import(StackImporter& importer);
// For what `perf script` prints.
std::unique_ptr<FileImport> start_script_import(StackImporter& importer);

// The parts of the other formats refer to later ones, so each is read once the whole file is there.

// A damaged file gives nothing, since its names come last.
FileImport::Result read_pprof(formats::RandomAccess& file, StackImporter& importer,
                              FileImport::Ending ending);
// For speedscope's own JSON, with sampled or evented profiles.
FileImport::Result read_speedscope(formats::RandomAccess& file, StackImporter& importer,
                                   FileImport::Ending ending);
// For the .cpuprofile files of Node and of Chrome's DevTools.
FileImport::Result read_v8(formats::RandomAccess& file, StackImporter& importer,
                           FileImport::Ending ending);

}  // namespace pipex::pipeline
