#pragma once

#include <functional>

#include "pipeline/profile/profile.h"

namespace pipex::pipeline {

// Copies parts of one profile into another, each once.
class ProfileCopier {
 public:
  // May change a frame before it is copied, or return false to make it "[pruned]".
  using Reshape = std::function<bool(FrameId id, ProfileFrame& frame)>;
  // Stands for "[pruned]" as a frame's function or a label's command.
  static constexpr StringId kPrunedName = ~StringId{0};

  explicit ProfileCopier(const Profile& from)
      : from_(from), frames_(from.frames.size()), stacks_(from.stacks.size()) {}
  // Sets the target profile; call it before copying. Switching to another target takes no longer
  // than the copying into the previous one did.
  void start(Profile& to, Reshape reshape = {});

  // Functions whose new names are the same become one.
  void rename_with(std::function<std::string(std::string_view)> rename) {
    rename_ = std::move(rename);
  }

  FrameId frame(FrameId id);
  StackId stack(StackId id);
  Label converted(Label copy);
  u32 label(const Label& label) { return to_->labels.intern(converted(label)); }
  // Copy an entry or a dropped caller, and add its weight under the label `under`, whose IDs refer
  // to the source profile. `entry` returns the number of the copy.
  u32 entry(u32 id, const Label& under);
  void dropped_caller(u32 id, const Label& under);

 private:
  StringId text(StringId id) { return to_->texts.intern(from_.texts[id]); }

  const Profile& from_;
  Profile* to_ = nullptr;
  Reshape reshape_;
  std::function<std::string(std::string_view)> rename_;
  std::vector<u32> frames_, stacks_, path_;
  bool lists_copies_ = false;  // From the second target on.
  std::vector<u32> copied_frames_, copied_stacks_;
};

// Changes the frames of a profile, and sums what is then alike. Returns each entry's new number.
std::vector<u32> change_frames(Profile& profile, ProfileCopier::Reshape change);

}  // namespace pipex::pipeline
