#pragma once

#include "pipeline/profile/profile.h"
#include "pipeline/profile/reshaping.h"

namespace pipex::pipeline {

enum class Match : u8 { focus, ignore, root, hide, cut };
using Matches = FlagSet<Match>;

// Which patterns the frames of a profile match, with each name tried once. Where there is no
// pattern to focus on or to root at, every frame matches that one.
class FrameMatches {
 public:
  FrameMatches(const Profile& profile, const Reshaping& reshaping);

  Matches of_frame(FrameId frame) const { return frames_[frame]; }
  // Of any of its frames.
  Matches in_stack(StackId stack) const { return stacks_[stack]; }

 private:
  Matches of_name(std::string_view name) const;

  const Reshaping& reshaping_;
  std::vector<Matches> frames_, stacks_;
};

}  // namespace pipex::pipeline
