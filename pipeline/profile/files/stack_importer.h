#pragma once

#include "pipeline/profile/files/period_guess.h"
#include "pipeline/profile/profile_builder.h"
#include "pipeline/samples/selection.h"

namespace pipex::pipeline {

// How another tool's file becomes a profile.
struct ImportOptions {
  Details details = {};
  ShrinkOptions shrinking = {};
  Selection selection = {};
  Reshaping reshaping = {};
  std::size_t most_frames = std::numeric_limits<std::size_t>::max();
  bool inlines = true, demangle = true;
  // Whether the first frame of a folded stack is surely its command, and no function.
  std::function<bool(std::string_view)> is_command = {};
};

// Hands the stacks of a file to a profile builder, with the wanted details.
class StackImporter {
 public:
  StackImporter(ImportOptions options, MemoryBudget& budget);

  // If the profile is reshaped, the builder has taken the DSOs and symbols out of the selection.
  const ImportOptions& options() const { return options_; }
  MemoryBudget& budget() const { return budget_; }
  // The builder's. It lacks the entries of the last few stacks.
  Profile& profile() { return builder_.profile(); }
  // The same with all entries.
  Profile& whole_profile();

  // The module of a path, which may be empty, and whether its code is the kernel's.
  std::pair<u32, formats::CpuMode> module_at(std::string_view path, StringId build_id = 0);
  // That of the module, unless the address is in the kernel's half.
  static formats::CpuMode mode_at(u64 address, formats::CpuMode of_module) {
    return address >> 48 == 0xffff ? formats::CpuMode::kernel : of_module;
  }
  // Throws UnusableFile unless there is room to hold so many bytes of the file's own tables.
  void check_tables(u64 bytes) const;

  // These build one stack, from its root on. They throw UnusableFile if it cannot fit.
  FrameId frame(ProfileFrame frame, std::optional<u32> function_offset = {});
  void push(FrameId frame);
  // Adds the stack, with a weight for each event from the label's on. Returns whether the profile
  // was then renumbered.
  bool end_stack(std::string_view command, Label label, std::span<const Weight> weights,
                 bool has_wanted_labels = true);
  // Must come last.
  void finish();

  const SampleCounts& counts() const {
    return builder_.reshaper() != nullptr ? builder_.reshaper()->counts() : counts_;
  }

 private:
  void check_room() const;
  FrameId leaf();
  StackBatch::Callers add_stack();

  ImportOptions options_;
  MemoryBudget& budget_;
  ProfileBuilder builder_;
  Profile& profile_ = builder_.profile();
  std::vector<FrameId> frames_;
  SampleCounts counts_;
  std::vector<PeriodGuess> period_guesses_;  // By event.
};

}  // namespace pipex::pipeline
