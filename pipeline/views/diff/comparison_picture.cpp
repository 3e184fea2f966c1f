#include "pipeline/views/diff/comparison_picture.h"

#include <fmt/core.h>

#include "formats/text/escape.h"
#include "formats/text/short_name.h"
#include "pipeline/views/diff/compared_tree.h"
#include "pipeline/views/diff/comparison_words.h"
#include "pipeline/views/export/flame_graph.h"

namespace pipex::pipeline {
namespace {
std::string picture_title(const Comparison& comparison) {
  constexpr std::size_t kLongestName = 40;
  if (comparison.causes.empty()) return "Red frames grew, blue frames shrank";
  const Comparison::Function& cause = comparison.causes[0].function;
  return fmt::format("Cause: {}, {:+.2f} points, {}. Red frames grew, blue frames shrank",
                     formats::first_characters(formats::short_name(cause.name), kLongestName),
                     cause.change(), change_text(cause.period_change(), comparison.rules.event));
}
}  // namespace

bool draw_comparison(const ComparisonToDraw& source, Output& output) {
  // A reversed path of the base may start as one of the new side does.
  const ComparedTree compared(source.runs, {.most_bytes = source.budget.share(shares::kDrawnStacks),
                                            .keeps_vanished = source.presentation.is_reversed});
  draw_flame_graph(compared.tree, picture_title(source.comparison), Colouring::by_change,
                   source.presentation, source.budget, output);
  return compared.is_whole;
}

}  // namespace pipex::pipeline
