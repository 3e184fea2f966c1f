#pragma once

#include "pipeline/compare/comparison.h"
#include "pipeline/io/output.h"

namespace pipex::pipeline {

// The tables leave out functions that are under `least_percent` on both sides and do not fail.
void print_comparison_as_text(const Comparison& comparison, double least_percent, Output& output);
void print_comparison_as_json(const Comparison& comparison, double least_percent, Output& output);
// A comment that fits a pull request. With `most_rows`, its table has up to that many rows. Without
// it, a gated comparison omits the functions that did not change beyond noise.
void print_comparison_as_markdown(const Comparison& comparison, double least_percent,
                                  std::optional<std::size_t> most_rows, Output& output);

}  // namespace pipex::pipeline
