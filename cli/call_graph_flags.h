#pragma once

#include "cli/flags.h"
#include "pipeline/tables/report_options.h"

namespace pipex::cli {

// The call graph flags of `report`.
struct CallGraphFlags {
  void add_to(Flags& flags);
  // Takes the value of -g.
  void set(std::string_view list);

  pipeline::CallGraphOptions graph;
  bool is_asked_for = false, has_threshold = false;
  std::optional<bool> callers_first;
};

}  // namespace pipex::cli
