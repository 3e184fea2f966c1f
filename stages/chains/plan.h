#pragma once

#include "pipeline/profile/reshaping.h"
#include "stages/chains/stage_parts.h"

namespace pipex::stages {

// All that decides a chain. It is fixed before the chain is built:
//
//   tracking → unwinding → resolving, with the selection → the planner's own stages → profile
struct Plan {
  enum class Tracking : u8 {
    none,
    for_records,  // Events are ordered and processes followed, and every record stays as it is.
    for_samples,  // And deferred callchains are joined to their samples.
  };
  struct Profiling {
    Histogram::Options histogram;
    Histogram::Deliver deliver;
    std::size_t most_frames = std::numeric_limits<std::size_t>::max();
    // If not, every sample is resolved in its turn. That is slower, and gives the same profile.
    bool may_count_first = true;
    std::optional<WindowCutter::Options> windows = {};
  };

  // Only stacks and lines show inlined frames, so without either they are not read.
  pipeline::SymbolOptions symbols = {};
  pipeline::Selection selection = {};
  pipeline::Reshaping reshaping = {};                         // Of the profile.
  pipeline::Weighing weighing = pipeline::Weighing::periods;  // Needs a planner, and profiling.
  Tracking tracking = Tracking::none;
  bool keeps_waits = false;                 // For a selection that is written out.
  bool rewrites_stack_dumps = false;        // They are unwound, or the recording is refused.
  pipeline::Output* record_dump = nullptr;  // Gets each record before it is unwound.
  // What the planner's own stages need of the samples. Nothing if they need only records.
  std::optional<Symbolizer::Needs> needs = {};
  bool counts_selected = false, counts_unnamed = false;
  std::function<void(pipeline::Chain&, const StageParts&)> add_own_stages = {};
  std::optional<Profiling> profiling = {};
  // For a view that goes back to the binaries. They last until the profile has been delivered.
  std::function<void(pipeline::Context&)> lend_context = {};
  std::string refusal = {};  // If set, any sample is an error.

  bool counts_samples() const {
    return counts_selected || counts_unnamed || weighing != pipeline::Weighing::periods ||
           !selection.is_everything();
  }
};

// Makes the plan from what the recording's header says.
using Planner = std::function<Plan(const pipeline::Recording&)>;

}  // namespace pipex::stages
