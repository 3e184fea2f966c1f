#pragma once

#include "formats/text/pattern.h"
#include "pipeline/io/output.h"
#include "pipeline/io/services.h"
#include "pipeline/profile/profile.h"

namespace pipex::pipeline {

struct PeekOptions {
  formats::Pattern pattern;
  double least_percent = 0;
  bool shows_samples = false, quiet = false;
  std::shared_ptr<NameHints> hints = {};  // Gets all function names, to suggest near matches.
};

// For each event, the matching functions with their callers and callees. Every share is of all the
// event's samples. The profile must have stacks.
void print_peek(const Profile& profile, const PeekOptions& options, const Services& services,
                Output& output);

}  // namespace pipex::pipeline
