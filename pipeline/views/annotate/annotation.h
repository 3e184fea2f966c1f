#pragma once

#include "pipeline/io/output.h"
#include "pipeline/io/services.h"
#include "pipeline/profile/event_choice.h"
#include "pipeline/views/annotate/objdump.h"
#include "pipeline/views/annotate/source_files.h"

namespace pipex::pipeline {

struct AnnotationOptions {
  // What the profile must keep, of one frame for each sample.
  static constexpr Details kDetails{Detail::stacks, Detail::addresses, Detail::lines};

  std::string function = {};  // As for `hot_functions`.
  u64 most_functions = 5;
  bool shows_code = true, shows_source = true, shows_samples = false;
  Objdump objdump = {};
  SourceFiles::Paths paths = {};
};

// Shares are of the function's own samples, as in perf annotate.
void print_annotation(const Profile& profile, const EventChoice& events, ProfileBinaries& binaries,
                      const AnnotationOptions& options, const Services& services, Output& output);

}  // namespace pipex::pipeline
