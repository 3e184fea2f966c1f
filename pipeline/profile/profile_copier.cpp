#include "pipeline/profile/profile_copier.h"

#include <algorithm>

#include "pipeline/core/backwards.h"

namespace pipex::pipeline {

void ProfileCopier::start(Profile& to, Reshape reshape) {
  if (to_ != nullptr && !lists_copies_) {
    std::ranges::fill(frames_, 0);
    std::ranges::fill(stacks_, 0);
  }
  for (const u32 id : copied_frames_) frames_[id] = 0;
  for (const u32 id : copied_stacks_) stacks_[id] = 0;
  copied_frames_.clear();
  copied_stacks_.clear();
  lists_copies_ = to_ != nullptr;
  to_ = &to;
  reshape_ = std::move(reshape);
}

FrameId ProfileCopier::frame(FrameId id) {
  if (id == 0 || frames_[id] != 0) return frames_[id];
  if (lists_copies_) copied_frames_.push_back(id);
  ProfileFrame copy = from_.frames[id];
  if (reshape_ && !reshape_(id, copy)) return frames_[id] = to_->marker_frame(Profile::kPruned);
  const ProfileModule& module = from_.module_of(copy);
  copy.module = to_->add_module({text(module.name), text(module.path), text(module.build_id)},
                                from_.segments_of(copy.module));
  if (copy.function == kPrunedName) {
    copy.function = to_->texts.intern(Profile::kPruned);
  } else if (rename_) {
    const std::string_view name = from_.texts[copy.function];
    copy.function = to_->texts.intern(rename_(name));
    if (to_->texts[copy.function] != name)
      copy.function_start = copy.symbol = copy.defining_file = 0;
  } else {
    copy.function = text(copy.function);
  }
  for (StringId* name : {&copy.file, &copy.symbol, &copy.defining_file}) *name = text(*name);
  frames_[id] = to_->frames.intern(copy, from_.frames.address_of(id));
  if (!from_.extents.empty()) to_->set_extent(frames_[id], from_.extent_of(id));
  if (copy.file != 0) to_->set_start_line(frames_[id], from_.start_line_of(id));
  return frames_[id];
}

StackId ProfileCopier::stack(StackId id) {
  path_.clear();
  for (StackId at = id; at != 0 && stacks_[at] == 0; at = from_.stacks[at].caller)
    path_.push_back(at);
  if (lists_copies_) copied_stacks_.insert(copied_stacks_.end(), path_.begin(), path_.end());
  for (const StackId at : backwards(path_))
    stacks_[at] =
        to_->stacks.intern({stacks_[from_.stacks[at].caller], frame(from_.stacks[at].frame)});
  return stacks_[id];
}

Label ProfileCopier::converted(Label copy) {
  for (StringId* id :
       {&copy.comm, &copy.trace, &copy.input, &copy.keys, &copy.sample_labels, &copy.waker})
    *id = *id == kPrunedName ? to_->texts.intern(Profile::kPruned) : text(*id);
  for (FrameId* id : {&copy.branch_source, &copy.branch_target, &copy.data}) *id = frame(*id);
  return copy;
}

u32 ProfileCopier::entry(u32 id, const Label& under) {
  const ProfileEntry copy{label(under), frame(from_.entries[id].leaf),
                          stack(from_.entries[id].stack)};
  const u32 number = to_->entries.intern(copy);
  to_->entries.value(number) += from_.entries.value(id);
  return number;
}

void ProfileCopier::dropped_caller(u32 id, const Label& under) {
  const DroppedCaller copy{label(under), frame(from_.dropped_callers[id].frame)};
  to_->dropped_callers.value(to_->dropped_callers.intern(copy)) += from_.dropped_callers.value(id);
}

std::vector<u32> change_frames(Profile& profile, ProfileCopier::Reshape change) {
  Profile changed = profile.without_samples();
  ProfileCopier copy(profile);
  copy.start(changed, std::move(change));
  std::vector<u32> new_ids(profile.entries.size());
  for (u32 id = 0; id < new_ids.size(); ++id)
    new_ids[id] = copy.entry(id, profile.labels[profile.entries[id].label]);
  for (u32 id = 0; id < profile.dropped_callers.size(); ++id)
    copy.dropped_caller(id, profile.labels[profile.dropped_callers[id].label]);
  profile = std::move(changed);
  return new_ids;
}

}  // namespace pipex::pipeline
