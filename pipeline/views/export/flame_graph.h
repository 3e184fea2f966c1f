#pragma once
#include "pipeline/io/output.h"
#include "pipeline/profile/call_tree.h"

namespace pipex::pipeline {
// One self-contained SVG of the tree's second side. As a difference, each frame is red or blue by
// how far its share rose or fell.
void draw_flame_graph(const CallTree& tree, const std::string& title, bool as_difference,
                      Output& output);
}  // namespace pipex::pipeline
