#pragma once

#include "pipeline/io/output.h"
#include "pipeline/profile/call_tree.h"
#include "pipeline/views/export/exporters.h"

namespace pipex::pipeline {

// One self-contained SVG of a tree's second side. The root is at the top, so that it opens on the
// graph however deep a stack is.
struct FlameGraph {
  struct Frame {
    std::size_t depth;
    std::string_view name;
    std::array<Weight, 2> total;  // By side.
    double percent;
    bool is_in_kernel;
  };
  struct Look {
    std::string figures, fill;  // The first is for its tooltip, and has no parentheses.
  };

  const CallTree& tree;
  std::string title;  // Unless the presentation has one.
  // Gets each frame after its caller.
  std::function<Look(const Frame&)> paint;
  std::vector<std::string> notes = {};  // Under the title.
  std::string_view title_colour = "#111";
  // What shrinking took out of the tree's stacks, by function.
  std::map<std::string, u64> dropped_periods = {};
};

void draw_flame_graph(const FlameGraph& graph, const Presentation& presentation,
                      const MemoryBudget& budget, Output& output);

}  // namespace pipex::pipeline
