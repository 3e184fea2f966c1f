#include "pipeline/profile/profile.h"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace pipex::pipeline {
namespace {
// Copies parts of one profile into another, each once.
class ProfileCopier {
 public:
  ProfileCopier(const Profile& from, Profile& to)
      : from_(from), to_(to), frames_(from.frames.size()), stacks_(from.stacks.size()) {}

  FrameId frame(FrameId id) {
    if (id == 0 || frames_[id] != 0) return frames_[id];
    ProfileFrame copy = from_.frames[id];
    const ProfileModule& module = from_.module_of(copy);
    copy.module = to_.modules.intern({text(module.name), text(module.path), text(module.build_id)});
    copy.function = text(copy.function);
    copy.file = text(copy.file);
    return frames_[id] = to_.frames.intern(copy, from_.frames.value(id));
  }

  StackId stack(StackId id) {
    path_.clear();
    for (StackId at = id; at != 0 && stacks_[at] == 0; at = from_.stacks[at].caller)
      path_.push_back(at);
    for (const StackId at : std::views::reverse(path_)) {
      stacks_[at] =
          to_.stacks.intern({stacks_[from_.stacks[at].caller], frame(from_.stacks[at].frame)});
    }
    return stacks_[id];
  }

  u32 label(Label copy) {
    for (StringId* id : {&copy.comm, &copy.trace}) *id = text(*id);
    for (FrameId* id : {&copy.branch_source, &copy.branch_target, &copy.data}) *id = frame(*id);
    return to_.labels.intern(copy);
  }

 private:
  StringId text(StringId id) { return to_.texts.intern(from_.texts[id]); }

  const Profile& from_;
  Profile& to_;
  std::vector<u32> frames_, stacks_, path_;
};
}  // namespace

Profile::Profile() {
  const StringId unknown = texts.intern("[unknown]");
  modules.intern({unknown, unknown});
  frames.intern({.unused = 1});
  stacks.intern({});
}

u64 Profile::memory_use() const {
  return texts.memory_use() + modules.memory_use() + frames.memory_use() + stacks.memory_use() +
         labels.memory_use() + entries.memory_use();
}

Weight& Profile::total_of(u32 event) {
  if (event >= totals.size()) totals.resize(event + 1);
  return totals[event];
}

Profile Profile::pruned_to(u64 bytes, std::vector<u32>& new_ids) const {
  std::vector<u32> heaviest_first(entries.size());
  std::iota(heaviest_first.begin(), heaviest_first.end(), 0);
  std::ranges::stable_sort(heaviest_first, std::greater<>(),
                           [this](u32 id) { return entries.value(id).period; });

  Profile kept;
  kept.totals = totals;
  kept.first_time = first_time;
  kept.last_time = last_time;
  ProfileCopier copy(*this, kept);
  const StringId name = kept.texts.intern(kPruned);
  const FrameId pruned = kept.frames.intern({.module = kept.modules.intern({name, name}),
                                             .function = name,
                                             .mode = formats::CpuMode::user});
  const StackId pruned_root = kept.stacks.intern({0, pruned});
  new_ids.resize(entries.size());
  for (const u32 id : heaviest_first) {
    const ProfileEntry& entry = entries[id];
    const Label& label = labels[entry.label];
    const u64 used = kept.memory_use();
    ProfileEntry folded{0, pruned, entry.stack != 0 ? pruned_root : 0};
    if (used < bytes) {
      folded.label = copy.label(label);
    } else {
      // The labels alone could fill the budget.
      const bool keeps_thread = used < bytes + bytes / 8;
      folded.label = keeps_thread ? copy.label({.event = label.event,
                                                .comm = label.comm,
                                                .pid = label.pid,
                                                .tid = label.tid,
                                                .cpu = label.cpu})
                                  : kept.labels.intern({.event = label.event, .comm = name});
    }
    if (used < bytes && texts[frames[entry.leaf].function] != kPruned) {
      folded.leaf = copy.frame(entry.leaf);
      if (entry.stack != 0)
        folded.stack = used < bytes / 3 * 2 ? copy.stack(entry.stack)
                                            : kept.stacks.intern({pruned_root, folded.leaf});
    }
    new_ids[id] = kept.entries.intern(folded);
    kept.entries.value(new_ids[id]) += entries.value(id);
  }
  return kept;
}
}  // namespace pipex::pipeline
