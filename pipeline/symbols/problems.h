#pragma once
#include <map>
#include <set>

#include "formats/bytes.h"
#include "pipeline/core/messages.h"

namespace pipex::pipeline {
// Why files lack one kind of thing, gathered for one short warning rather than a flood.
class Problems {
 public:
  // The first reason for a path stands.
  void note(const std::string& path, std::string_view reason);
  void warn(Messages& messages, std::string_view missing) const;

 private:
  struct Cause {
    std::set<std::string> first_paths;
    std::size_t count = 0;
  };

  std::map<std::string, Cause> causes_;
  std::set<std::size_t> path_hashes_;
};

// What the DSOs and the generated code of a recording lacked.
class SymbolProblems {
 public:
  void note_unnamed_code(i32 pid, std::string_view problem);
  void warn(Messages& messages) const;

  Problems names, sources, unwind_tables;

 private:
  i32 last_unnamed_pid_ = 0;
};
}  // namespace pipex::pipeline
