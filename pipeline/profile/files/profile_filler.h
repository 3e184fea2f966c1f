#pragma once

#include "pipeline/profile/files/period_guess.h"
#include "pipeline/profile/pruning.h"
#include "pipeline/profile/reshaper.h"
#include "pipeline/profile/selection.h"

namespace pipex::pipeline {

// How a pprof or folded file becomes a profile.
struct ImportOptions {
  Details details = {};
  PruningRules pruning = {};
  Selection selection = {};
  Reshaping reshaping = {};
  std::size_t most_frames = std::numeric_limits<std::size_t>::max();
  bool inlines = true, demangle = true;
  // Whether the first frame of a folded stack is surely its command, and no function.
  std::function<bool(std::string_view)> is_command = {};
};

// Adds the stacks of a file to a profile, with the wanted details, and keeps it to the budget.
class ProfileFiller {
 public:
  ProfileFiller(const ImportOptions& options, MemoryBudget& budget, Profile& profile);

  // These build one stack, from its root on. They throw UnusableFile if it cannot fit.
  FrameId frame(ProfileFrame frame);
  void push(FrameId frame);
  // Adds the stack, with a weight for each event.
  void end_stack(std::string_view command, Label label, std::span<const Weight> weights);
  // Returns whether the profile's numbers have changed.
  bool keep_to_budget();

  // Must come last.
  void finish();

  const SampleCounts& counts() const { return reshaper_ ? reshaper_->counts() : counts_; }

 private:
  void check_room() const;
  FrameId leaf();
  bool is_in_selected_place(FrameId leaf) const;
  StackId stack();

  ImportOptions options_;
  std::shared_ptr<Reshaper> reshaper_;
  MemoryBudget& budget_;
  Profile& profile_;
  std::vector<FrameId> frames_;
  SampleCounts counts_;
  std::vector<PeriodGuess> period_guesses_;  // By event.
  Charge charge_;
};

}  // namespace pipex::pipeline
