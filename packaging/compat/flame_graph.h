#pragma once

#include "pipeline/views/export/flame_graph.h"

namespace pipex::pipeline {

inline void draw_flame_graph(const CallTree& tree, const std::string& title, bool as_difference,
                             Output& output) {
  draw_flame_graph(tree, title, as_difference ? Colouring::by_change : Colouring::by_name, output);
}

}  // namespace pipex::pipeline
