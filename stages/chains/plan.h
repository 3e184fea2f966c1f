#pragma once

#include "pipeline/profile/reshaping.h"
#include "stages/chains/stage_parts.h"

namespace pipex::stages {

// All that decides a chain. It is fixed before the chain is built; docs/architecture.md draws it.
struct Plan {
  enum class Tracking : u8 {
    none,
    for_records,  // Events are ordered and processes followed, and every record stays as it is.
    for_samples,  // And deferred callchains are joined to their samples.
  };
  struct Profiling {
    pipeline::ProfileBuilder::Options contents;
    SampleAggregator::Deliver deliver;
    std::size_t most_frames = std::numeric_limits<std::size_t>::max();
    std::optional<WindowCutter::Options> windows = {};
    bool delivers_empty_windows = false;
    std::optional<std::set<std::string>> label_keys = {};  // If set, no others are needed.
  };

  // Only stacks and lines show inlined frames, so without either they are not read.
  pipeline::SymbolOptions symbols = {};
  pipeline::Selection selection = {};
  pipeline::Reshaping reshaping = {};                         // Of the profile.
  pipeline::Weighing weighing = pipeline::Weighing::periods;  // Needs a planner, and profiling.
  u64 time_quantum = 0;  // Set if the profile sums by intervals of this length.
  Tracking tracking = Tracking::none;
  bool writes_selection = false;            // The record stages get only the selected samples.
  bool rewrites_stack_dumps = false;        // They are unwound, or the recording is refused.
  bool marks_cut_stacks = false;            // They get the root [truncated].
  pipeline::Output* record_dump = nullptr;  // Gets each record before it is unwound.
  bool shows_records = false;               // A sample stage prints records that are no samples.
  // The frames that must be symbolized for the stages of `add_sample_stages`.
  std::optional<pipeline::WantedFrames> frames = {};
  bool counts_selected = false, counts_unnamed = false;
  // These follow the symbolizer, and come before the profile.
  std::function<void(pipeline::SampleChain&, const StageParts&)> add_sample_stages = {};
  // These come last.
  std::function<void(pipeline::Chain&, const StageParts&)> add_record_stages = {};
  std::optional<Profiling> profiling = {};
  // For a view that reads the binaries. The context is valid until the profile is delivered.
  std::function<void(pipeline::Context&)> lend_context = {};
  std::string refusal = {};  // If set, any sample is an error.

  // For a view that shows a wait in the function that entered the kernel, so that a filter by DSO
  // or symbol tests that function too.
  void select_waits_by_user_code() {
    reshaping.hides_kernel_of_waits = selection.needs_locations();
  }

  bool counts_samples() const {
    return counts_selected || counts_unnamed || weighing != pipeline::Weighing::periods ||
           !selection.is_everything();
  }
};

// Makes the plan from what the recording's header says.
using Planner = std::function<Plan(const pipeline::Recording&)>;

}  // namespace pipex::stages
