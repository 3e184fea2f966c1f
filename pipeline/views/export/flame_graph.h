#pragma once
#include "pipeline/io/output.h"
#include "pipeline/profile/call_tree.h"
#include "pipeline/views/export/exporters.h"

namespace pipex::pipeline {
enum class Colouring : u8 {
  by_name,
  by_change,  // Red or blue, by how far a frame's share rose or fell from the tree's first side.
};

// One self-contained SVG of the tree's second side. The root is at the top, so that it opens on the
// graph however deep a stack is.
void draw_flame_graph(const CallTree& tree, const std::string& title, Colouring colouring,
                      Output& output);
void draw_flame_graph(const CallTree& tree, const std::string& usual_title, Colouring colouring,
                      const Presentation& presentation, const MemoryBudget& budget, Output& output);
}  // namespace pipex::pipeline
