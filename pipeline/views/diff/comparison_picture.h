#pragma once

#include "pipeline/compare/comparison.h"
#include "pipeline/views/export/exporters.h"

namespace pipex::pipeline {

struct ComparisonToDraw {
  const Comparison& comparison;
  const Presentation& presentation;
  const MemoryBudget& budget;
};

// These return false if some paths had to be cut to the budget.
// The new side as a flame graph, coloured by change.
bool draw_comparison(const ComparisonToDraw& source, Output& output);
bool write_comparison_page(const ComparisonToDraw& source, Output& output);

}  // namespace pipex::pipeline
