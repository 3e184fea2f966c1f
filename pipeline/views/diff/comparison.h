#pragma once
#include <optional>

#include "pipeline/io/input.h"
#include "pipeline/profile/call_tree.h"
#include "pipeline/views/diff/function_weights.h"

namespace pipex::pipeline {
struct Comparison {
  // A rise must be this many standard errors. Three, not two, because many functions are tested at
  // once.
  static constexpr double kLeastScore = 3;

  struct Rules {
    bool children = false;  // Shares count callees too.
    bool roots_are_commands = true;
    std::optional<double> most_points, most_total_percent;
  };
  struct Function {
    std::string_view name;
    std::array<Weight, 2> weights{};  // By CallTree::Side.
    std::array<double, 2> percent{};
    bool exceeds_noise = false, fails = false;

    double change() const { return percent[CallTree::kAfter] - percent[CallTree::kBefore]; }
    bool is_new() const { return weights[CallTree::kBefore].period == 0; }
    bool has_vanished() const { return weights[CallTree::kAfter].period == 0; }
  };

  // A side with no sample counts, from a folded file, is taken as exact.
  // The weights must outlive it.
  Comparison(const FunctionWeights& weights, const Rules& given_rules);
  PIPEX_RELEASED Comparison(const CallTree& tree, const Rules& given_rules);

  double total_change_percent() const;
  bool fails_on_total() const {
    return rules.most_total_percent && total_change_percent() > *rules.most_total_percent;
  }
  // One line for each gate that failed.
  std::vector<std::string> failures() const;

  Rules rules;
  std::array<Weight, 2> totals;
  std::vector<Function> functions;  // The largest change first.
};

// Gives each frame of each line of a folded file, and then that line's weight. Throws
// std::runtime_error.
void read_folded_file(const Input& input,
                      const std::function<void(const std::string& name)>& add_frame,
                      const std::function<void(u64 weight)>& end_stack);
PIPEX_RELEASED void add_folded_file(CallTree& tree, CallTree::Side side, const Input& input,
                                    u64 most_bytes);
}  // namespace pipex::pipeline
