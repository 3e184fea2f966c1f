#pragma once

#include "cli/run.h"
#include "pipeline/views/annotate/source_files.h"

namespace pipex::cli {

// Gives a view the binaries of its profile. For a single recording it reuses those that the pass
// found; otherwise it finds them by path and build ID.
class BinaryAccess {
 public:
  explicit BinaryAccess(Job& job) : job_(job) {}

  // The plan's pass must still run when `parts` is called.
  void borrow_from(stages::Plan& plan);
  pipeline::ProfileBinaries::Parts parts();

 private:
  Job& job_;
  pipeline::Context* context_ = nullptr;
  pipeline::SymbolOptions symbols_;
  std::optional<pipeline::Recording> no_recording_;
  std::optional<pipeline::Context> own_context_;
};

// --prefix and --prefix-strip.
void add_source_path_flags(Flags& flags, pipeline::SourceFiles::Paths& paths);
void check_source_paths(const pipeline::SourceFiles::Paths& paths);

}  // namespace pipex::cli
