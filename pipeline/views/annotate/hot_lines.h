#pragma once

#include <map>

#include "pipeline/views/annotate/source_files.h"

namespace pipex::pipeline {

// Sums the weights of source lines, from a profile with stacks and lines.
class HotLines {
 public:
  struct Line {
    u64 self = 0, total = 0;  // The second with what the line calls or has inlined.
    u32 last_entry = 0;
  };
  // One function's lines in one file.
  struct Block {
    StringId function = 0, file = 0;
    u32 module = 0;
    bool is_inlined = true;  // Wherever it was seen.
    Line all = {};
    std::map<u32, Line> lines = {};
  };
  struct ShownLine {
    u32 number;
    Line weights;
    std::optional<std::string> text;
  };

  explicit HotLines(const Profile& profile) : profile_(profile) {}

  // `is_wanted` is by the name's number. If it is empty, all functions are.
  void add(u32 entry, const std::vector<bool>& is_wanted = {});
  // The heaviest first.
  std::vector<const Block*> blocks() const;
  // The heaviest lines of a block in their order, with the source around them.
  std::vector<ShownLine> excerpt(const Block& block, std::size_t most_lines,
                                 SourceFiles& sources) const;

 private:
  const Profile& profile_;
  std::map<std::tuple<StringId, StringId, u32>, Block> blocks_;
};

}  // namespace pipex::pipeline
