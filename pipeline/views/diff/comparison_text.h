#pragma once

#include "pipeline/io/output.h"
#include "pipeline/views/diff/comparison.h"

namespace pipex::pipeline {

// The tables leave out functions that are under `least_percent` on both sides and do not fail.
void print_comparison_as_text(const Comparison& comparison, double least_percent, Output& output);
void print_comparison_as_json(const Comparison& comparison, double least_percent, Output& output);
// A comment of at most `most_rows` rows, which fits a pull request.
constexpr std::size_t kUsualCommentRows = 20;
void print_comparison_as_markdown(const Comparison& comparison, double least_percent,
                                  Output& output, std::size_t most_rows);
inline void print_comparison_as_markdown(const Comparison& comparison, double least_percent,
                                         Output& output) {
  print_comparison_as_markdown(comparison, least_percent, output, kUsualCommentRows);
}

}  // namespace pipex::pipeline
