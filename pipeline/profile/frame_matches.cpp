#include "pipeline/profile/frame_matches.h"

#include "formats/text/short_name.h"
#include "pipeline/profile/call_tree.h"

namespace pipex::pipeline {

FrameMatches::FrameMatches(const Profile& profile, const Reshaping& reshaping)
    : reshaping_(reshaping), frames_(profile.frames.size()), stacks_(profile.stacks.size()) {
  std::vector<std::optional<Matches>> of_functions(profile.texts.size());
  std::vector<std::optional<Matches>> of_modules(profile.modules.size());
  for (FrameId id = 1; id < frames_.size(); ++id) {
    const ProfileFrame& frame = profile.frames[id];
    auto& known = frame.function != 0 ? of_functions[frame.function] : of_modules[frame.module];
    if (!known) known = of_name(frame_name(profile, frame));
    frames_[id] = *known;
    if (frame.function == 0 && reshaping.hides_unnamed) frames_[id] |= Match::hide;
  }
  for (StackId id = 1; id < stacks_.size(); ++id)
    stacks_[id] = stacks_[profile.stacks[id].caller].with(frames_[profile.stacks[id].frame]);
}

Matches FrameMatches::of_name(std::string_view name) const {
  const std::string shortened = reshaping_.shortens_names ? formats::short_name(name) : "";
  const auto is_found = [&](const formats::Pattern& pattern) {
    return pattern.is_found_in(name) || (!shortened.empty() && pattern.is_found_in(shortened));
  };
  Matches matches;
  if (reshaping_.focus.empty() || is_found(reshaping_.focus)) matches |= Match::focus;
  if (is_found(reshaping_.ignore)) matches |= Match::ignore;
  if (reshaping_.root.empty() || is_found(reshaping_.root)) matches |= Match::root;
  if (is_found(reshaping_.hide) || (!reshaping_.show.empty() && !is_found(reshaping_.show)))
    matches |= Match::hide;
  if (is_found(reshaping_.cut)) matches |= Match::cut;
  return matches;
}

}  // namespace pipex::pipeline
