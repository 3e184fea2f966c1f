#pragma once

#include "pipeline/tables/hot_lines.h"
#include "pipeline/views/annotate/source_files.h"

namespace pipex::pipeline {

struct ShownLine {
  u32 number;
  HotLines::Line weights;
  std::optional<std::string> text;
};

// The heaviest lines of a function in their order, with the source around them.
std::vector<ShownLine> excerpt_of(const Profile& profile, const HotLines& block,
                                  std::size_t most_lines, SourceFiles& sources);

}  // namespace pipex::pipeline
