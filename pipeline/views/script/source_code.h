#pragma once
#include <map>

#include "pipeline/core/messages.h"
#include "pipeline/io/line_index.h"
#include "pipeline/symbols/location.h"

namespace pipex::pipeline {
// The text of the source line at which a sample fell.
class SourceCode {
 public:
  struct Parts {
    MemoryBudget& budget;
    Messages& messages;
  };

  // Files are looked for under `root` first.
  SourceCode(const Parts& parts, std::string root)
      : parts_(parts), root_(std::move(root)), charge_(parts.budget, Owner::caches) {}

  // "|12       text\n". Empty if the line is not known, or is the one last given for the thread.
  std::string_view line_if_new(i32 tid, const Location& location);

 private:
  struct File {
    LineIndex index;  // Its path is empty if the file is not found.
    std::map<u32, std::string> lines = {};
  };
  struct Shown {
    i32 tid = 0;
    std::size_t path_hash = 0;
    u32 line = 0;
  };
  File& file_at(std::string_view path);
  std::string read_line(File& file, u32 number);

  Parts parts_;
  std::string root_;
  std::map<std::string, File, std::less<>> files_;
  std::vector<Shown> shown_;  // Indexed by TID; a collision only prints a line again.
  Charge charge_;
};
}  // namespace pipex::pipeline
