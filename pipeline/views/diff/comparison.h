#pragma once

#include <optional>

#include "pipeline/io/input.h"
#include "pipeline/views/diff/matched_runs.h"
#include "pipeline/views/diff/noise.h"

namespace pipex::pipeline {

// What changed between the runs of two sides, and whether the gates hold. Every figure is a mean
// for one run.
struct Comparison {
  static constexpr double kLeastScore = Noise::kLeastScore;

  struct Rules {
    bool children = false;           // Shares count callees too.
    bool roots_are_commands = true;  // Only for a CallTree.
    std::optional<double> most_points, most_total_percent;
    // If not, and there are several runs, a function also fails by its share with its callees.
    bool gates_one_kind_of_share = false;
    ProfileEvent event = {};  // For its name and unit.
  };
  struct Function {
    std::string_view name;
    std::array<Weight, 2> weights{};  // By CallTree::Side.
    std::array<double, 2> percent{};
    bool exceeds_noise = false, fails = false;
    std::array<double, 2> period{};  // With its fraction.
    double noise = 0;                // The most points that noise explains.
    double moved = 0;                // The points that inlining explains.

    double change() const { return percent[CallTree::kAfter] - percent[CallTree::kBefore]; }
    double period_change() const { return period[CallTree::kAfter] - period[CallTree::kBefore]; }
    bool is_partly_moved() const { return moved > change() / 10; }
    bool is_new() const { return period[CallTree::kBefore] == 0; }
    bool has_vanished() const { return period[CallTree::kAfter] == 0; }
  };
  struct Doubt {
    std::string_view function;  // If there is one, the text follows its name.
    std::string text;

    std::string line() const { return std::string(function) + text; }
  };
  struct Cause {
    Function function;                   // With its callees.
    std::vector<std::string_view> path;  // The root first, and the function last.
  };

  // A run with no sample counts, from a folded file, is taken as exact. The runs must outlive it.
  Comparison(const MatchedRuns& runs, const Rules& given_rules);

  double total_change_percent() const;
  bool has_several_runs() const { return run_counts[0] + run_counts[1] > 2; }
  bool total_exceeds_noise() const { return std::abs(total_change_percent()) > total_noise + 1e-9; }
  // One run a side is judged by the threshold alone.
  bool fails_on_total() const {
    return rules.most_total_percent && total_change_percent() > *rules.most_total_percent &&
           (!has_several_runs() || total_exceeds_noise());
  }
  bool fails_on_shares() const;
  bool fails() const { return fails_on_shares() || fails_on_total() || !unfit_inputs.empty(); }
  // One line for each of these two gates that failed.
  std::vector<std::string> failures() const;

  Rules rules;
  std::array<Weight, 2> totals;
  std::vector<Function> functions;            // The largest change first.
  std::vector<Function> failed_with_callees;  // And not by their own share. Likewise.
  std::vector<Cause> causes;
  std::array<long double, 2> total_periods{};  // With their fractions.
  std::array<std::size_t, 2> run_counts{};
  double total_noise = 0;                 // In percent.
  std::vector<Doubt> doubts;              // What the runs are too few to tell.
  std::vector<std::string> unfit_inputs;  // The gates that failed on the inputs themselves.
  u64 bytes_needed_for_calls = 0;         // If not zero, inlining could not be looked for.
};

}  // namespace pipex::pipeline
