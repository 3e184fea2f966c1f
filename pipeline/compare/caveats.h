#pragma once

#include "pipeline/compare/matched_runs.h"

namespace pipex::pipeline {

// Something about the runs that weakens a verdict, or rules one out.
struct Caveat {
  enum class Kind : u8 {
    // These name the first such run as their subject, and count all.
    damaged_run,
    empty_run,
    short_run,  // Under a tenth of its side's median.
    pruned_run,
    throttled_run,
    unselected_run,  // `detail` has the flags that could not apply.
    // These give a percentage for each side.
    lost_samples,
    cut_stacks,
    unnamed_samples,
    idle_time,
    short_new_side,  // The amounts are samples a run.
    few_samples,     // Likewise.
    few_runs,
    unlike_units,
    kernel_left_out,  // Of the subject, while the first amount of another run is in the kernel.
    no_stacks,        // On its side.
    whole_module,     // The subject has no names on its side.
    disturbed_total,  // The subject was set aside, since its total is off by the first amount,
    disturbed_share,  // or since the share of the function in `detail` is.
    machine_speed,    // Most functions changed by the first amount, in percent.
  };

  Kind kind;
  Side side = kBase;
  std::string subject = {};
  std::size_t count = 1;
  std::array<double, 2> amounts{};
  std::string_view detail = {};
  bool prevents_verdict = false;
};

// Which thresholds are set: the one for functions, the one for the total, or both.
struct GatedFigures {
  bool functions = false, total = false;
};

// Whether some folded file seems to hold counts where another input holds times, or the like.
bool have_unlike_units(const RunStacks& log);
// All that the inputs show before they are compared.
std::vector<Caveat> caveats_of_inputs(const MatchedRuns& runs, GatedFigures gated);

}  // namespace pipex::pipeline
