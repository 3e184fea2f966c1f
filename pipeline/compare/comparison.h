#pragma once

#include <optional>

#include "pipeline/compare/caveats.h"
#include "pipeline/compare/function_costs.h"

namespace pipex::pipeline {

// Which way a figure has changed beyond noise.
enum class Trend : std::int8_t { fell = -1, none = 0, rose = 1 };

// What changed between the runs of two sides, and whether the gates hold. Every figure is a mean
// for one run, and points are percent of the base's total.
struct Comparison {
  struct Rules {
    std::optional<double> most_points = {}, most_total_percent = {};
    bool by_share = false;
    Scope shown_scope = kSelf;
    // If not, a function also fails by its cost with its callees.
    bool gates_only_shown_scope = false;
    std::vector<std::string> failed_checks = {};  // Of the inputs, such as --max-lost.
    ProfileEvent event = {};                      // For its name and unit.

    bool has_gate() const { return most_points || most_total_percent; }
  };
  enum class Verdict : u8 { not_gated, passed, inconclusive, failed, cannot_judge };
  // Why a change was not counted as a rise or a fall.
  enum class Explanation : u8 { nothing, noise, inlining, machine_speed };

  static constexpr double kWholeProgramPercent = 90;

  struct Function {
    std::string_view name;
    Scope scope = kSelf;
    Trend trend = Trend::none;
    Explanation explanation = Explanation::nothing;
    bool fails = false, is_in_doubt = false, is_new = false, has_vanished = false;
    bool may_be_machine = false;  // It is in doubt because a slower machine would look the same.
    std::array<double, 2> percent{}, period{};  // By side.
    double points = 0;                          // The change of its cost; by share, of its share.
    double noise = 0, share_noise = 0;          // The most that noise explains of each.
    double inlining = 0;                        // The points that inlining explains.
    double replaced = 0;  // The points explained by a rename or replacement of this function.

    bool is_whole_profile() const { return percent[kNew] >= kWholeProgramPercent; }
    double share_change() const { return percent[kNew] - percent[kBase]; }
    double period_change() const { return period[kNew] - period[kBase]; }
  };
  struct Site {
    Function function;
    std::vector<std::string_view> path;  // The root first, and the function last.
  };
  struct Total {
    std::array<double, 2> periods{},
        samples{};  // A side whose inputs have no counts has no samples.
    std::array<std::size_t, 2> runs{};
    bool is_comparable = false;
    double change_percent = 0, noise_percent = 0;
    Trend trend = Trend::none;
    bool fails = false, is_in_doubt = false;
  };
  // Tests whether one call path changed beyond noise. The arrays are indexed by side;
  // `machine_factor` applies to growth on that side.
  struct PathNoise {
    static constexpr double kScore = 2;  // The function has passed the strict test already.

    std::array<double, 2> machine_factor{1, 1};
    std::array<double, 2> variance_per_point{};

    // Returns `expected` if a path with these costs changed that way beyond noise, or else none.
    // `expected` is the trend of the path's function or, if it has none, of the caller's path.
    Trend trend_of(const std::array<double, 2>& points, Trend expected) const;
  };

  // The log must outlive it.
  Comparison(const RunStacks& log, Rules given_rules);

  bool is_by_share() const { return runs.weights.basis() == RunWeights::Basis::share; }
  bool blocks() const { return verdict == Verdict::failed || verdict == Verdict::cannot_judge; }
  // Whether it is inconclusive in a way that more runs would not settle.
  bool may_be_machine() const { return most_doubted && most_doubted->may_be_machine; }
  // The largest growth first.
  std::vector<const Function*> failed_functions() const;

  Rules rules;
  MatchedRuns runs;
  Verdict verdict = Verdict::not_gated;
  Total total;
  std::vector<Function> functions;            // In the shown scope, the largest change first.
  std::vector<Function> failed_with_callees;  // And not by their self time. Likewise.
  std::vector<Site> causes, improvements;
  std::optional<Function> most_doubted;  // It grew by more than the gate allows, but within noise.
  int runs_needed = 0;                   // Per side, to settle an inconclusive result.
  std::vector<Caveat> caveats;           // Those that prevent a verdict first.
  std::vector<std::array<Trend, 2>> trends;  // By function and scope.
  PathNoise path_noise;
  u64 bytes_needed_for_calls = 0;  // If not zero, inlining could not be looked for.
};

}  // namespace pipex::pipeline
