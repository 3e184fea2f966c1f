#pragma once
#include "pipeline/io/output.h"
#include "pipeline/profile/call_tree.h"

namespace pipex::pipeline {
enum class Colouring : u8 {
  by_name,
  by_change,  // Red or blue, by how far a frame's share rose or fell from the tree's first side.
};

// One self-contained SVG of the tree's second side.
void draw_flame_graph(const CallTree& tree, const std::string& title, Colouring colouring,
                      Output& output);
}  // namespace pipex::pipeline
