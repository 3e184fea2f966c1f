#include "pipeline/views/diff/comparison.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "formats/text/folded.h"
#include "formats/text/lines.h"

namespace pipex::pipeline {
namespace {
// The two-proportion test, with the proportions pooled.
bool exceeds_noise(const Comparison::Function& function, const std::array<Weight, 2>& totals) {
  const auto before = static_cast<double>(totals[0].samples);
  const auto after = static_cast<double>(totals[1].samples);
  const bool are_both_sampled = before > 0 && after > 0;
  const double pooled =
      (are_both_sampled
           ? (function.percent[0] * before + function.percent[1] * after) / (before + after)
           : (function.percent[0] + function.percent[1]) / 2) /
      100;
  const double variance =
      pooled * (1 - pooled) * ((before > 0 ? 1 / before : 0) + (after > 0 ? 1 / after : 0));
  return std::abs(function.change()) / 100 >
         Comparison::kLeastScore * std::sqrt(std::max(variance, 0.0));
}
}  // namespace

Comparison::Comparison(const FunctionWeights& weights, const Rules& given_rules)
    : rules(given_rules),
      totals{weights.total(CallTree::kBefore), weights.total(CallTree::kAfter)},
      functions(weights.size()) {
  for (StringId id = 1; id < weights.size(); ++id) {
    functions[id].name = weights.name(id);
    for (const auto side : {CallTree::kBefore, CallTree::kAfter}) {
      const FunctionWeights::Sums& sums = weights.sums(id, side);
      functions[id].weights[side] = rules.children ? sums.total : sums.self;
      if (rules.children && !rules.roots_are_commands) functions[id].weights[side] += sums.as_root;
    }
  }
  std::erase_if(functions, [](const Function& function) {
    return function.is_new() && function.has_vanished();
  });
  for (Function& function : functions) {
    for (std::size_t side = 0; side < 2; ++side) {
      function.percent[side] = 100 * static_cast<double>(function.weights[side].period) /
                               static_cast<double>(std::max<u64>(totals[side].period, 1));
    }
    function.exceeds_noise = exceeds_noise(function, totals);
    // The margin keeps a rise of exactly the threshold from failing by a rounding error.
    function.fails = rules.most_points && function.change() > *rules.most_points + 1e-9 &&
                     function.exceeds_noise;
  }
  std::ranges::sort(functions, {}, [](const Function& function) {
    return std::tuple(-std::round(1e6 * std::abs(function.change())), -function.change(),
                      -function.percent[1], function.name);
  });
}

double Comparison::total_change_percent() const {
  const auto before = static_cast<double>(totals[0].period);
  return before == 0 ? 0 : 100 * (static_cast<double>(totals[1].period) - before) / before;
}

std::vector<std::string> Comparison::failures() const {
  std::vector<std::string> lines;
  for (const Function& function : functions) {
    if (function.fails)
      lines.push_back(
          fmt::format("{} rose by {:.2f} points, from {:.2f}% to {:.2f}% (--fail-above {})",
                      function.name, function.change(), function.percent[0], function.percent[1],
                      rules.most_points.value_or(0)));
  }
  if (fails_on_total())
    lines.push_back(fmt::format("the total rose by {:.2f}% (--fail-total-above {})",
                                total_change_percent(), rules.most_total_percent.value_or(0)));
  return lines;
}

void read_folded_file(const Input& input, const std::function<void(const std::string&)>& add_frame,
                      const std::function<void(u64)>& end_stack) {
  u64 total = 0;
  formats::LineSplitter lines([&](std::string_view text) {
    const auto line = formats::FoldedLine::parse(text);
    if (!line && (text.empty() || text.starts_with('#'))) return;
    if (!line)
      throw formats::UnusableFile(
          fmt::format("not perf data, and line {} is not a folded stack (\"a;b;c 123\"): \"{}\"",
                      lines.line_number(), text.substr(0, 40)));
    if (__builtin_add_overflow(total, line->weight, &total))
      throw formats::UnusableFile("the weights add up to more than 64 bits can hold");
    for (std::string_view rest = line->stack; !rest.empty();) {
      const std::size_t end = std::min(rest.find(';'), rest.size());
      if (const auto frame = formats::trimmed(rest.substr(0, end)); !frame.empty())
        add_frame(formats::folded_name(formats::without_annotation(frame)));
      rest.remove_prefix(std::min(end + 1, rest.size()));
    }
    end_stack(line->weight);
  });
  try {
    lines.feed(formats::as_text(input.peeked));
    for_each_piece(input.file.get(), [&lines](std::string_view piece) { lines.feed(piece); });
    lines.finish();
  } catch (const formats::UnusableFile& error) {
    throw std::runtime_error(fmt::format("{}: {}", input.name, error.what()));
  }
}
}  // namespace pipex::pipeline
