#pragma once
#include "test/support/example.h"

namespace pipex::test {

// A workspace for comparing runs, each given as the contents of its file.
class Judging : public Example {
 public:
  using Runs = std::vector<std::string>;

  // Writes the files base0, base1... and new0, new1..., and returns the command that compares them.
  std::string diff_of(const Runs& base, const Runs& changed) const;
  // The verdict, then "+NAME" for each cause and "-NAME" for each improvement.
  std::string judged(const Runs& base, const Runs& changed,
                     const std::string& flags = "--fail-above 2") const;
  // What a jq filter makes of the JSON result of the files that were written last.
  std::string field(const std::string& filter, const std::string& flags = "--fail-above 2") const;

  // A folded run of `main`, which calls `parse`, `draw`, `sort` and `save`.
  static std::string phases(int parse, int draw = 3001, int sort = 2003, int save = 997);
  // A recording with so many samples in `parse` and `draw`, and so many lost.
  std::string recorded(int parse, int draw, u64 lost = 0) const;
};

}  // namespace pipex::test
