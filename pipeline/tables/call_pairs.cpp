#include "pipeline/tables/call_pairs.h"

#include <tuple>

#include "pipeline/profile/call_tree.h"

namespace pipex::pipeline {

CallPairs::CallPairs(const Profile& profile, const formats::Pattern& pattern) {
  const std::vector<StringId> functions = names_of_frames(profile, names_);
  const StringId pruned = names_.intern(Profile::kPruned);
  std::vector<bool> is_wanted(names_.size());
  for (StringId name = 1; name < names_.size(); ++name)
    is_wanted[name] = pattern.is_found_in(names_[name]);
  const auto add = [&](const Key& key) {
    if (is_wanted[key.function]) totals_.add(keys_.intern(key));
  };
  for (u32 id = 0; id < profile.entries.size(); ++id) {
    const ProfileEntry& entry = profile.entries[id];
    const u32 event = profile.labels[entry.label].event;
    totals_.begin_stack(profile.entries.value(id));
    StringId callee = functions[entry.stack != 0 ? profile.stacks[entry.stack].frame : entry.leaf];
    if (is_wanted[callee]) totals_.add_leaf(keys_.intern({event, callee, Kind::function}));
    for (const FrameId frame : profile.frames_of(profile.stacks[entry.stack].caller)) {
      const StringId caller = functions[frame];
      add({event, caller, Kind::function});
      add({event, caller, Kind::callee, callee});
      add({event, callee, Kind::caller, caller});
      callee = caller;
    }
  }
  for (u32 id = 0; id < profile.dropped_callers.size(); ++id) {
    const auto [label, frame] = profile.dropped_callers[id];
    totals_.begin_stack(profile.dropped_callers.value(id));
    for (const Kind kind : {Kind::function, Kind::caller, Kind::callee})
      add({profile.labels[label].event, functions[frame], kind,
           kind == Kind::function ? 0 : pruned});
  }
}

FunctionTotals<Weight>::Totals CallPairs::weights_of(const Key& key) const {
  return totals_[keys_.find(key).value_or(keys_.size())];
}

std::vector<CallPairs::Key> CallPairs::sorted() const {
  std::vector<Key> keys;
  keys.reserve(keys_.size());
  for (u32 id = 0; id < keys_.size(); ++id) keys.push_back(keys_[id]);
  const std::vector<u32> ranks = names_.ranks();
  std::ranges::sort(keys, {}, [&](const Key& key) {
    return std::tuple(
        key.event, ~weights_of({key.event, key.function, Kind::function}).total.period,
        ranks[key.function], key.kind, ~weights_of(key).total.period, ranks[key.other]);
  });
  return keys;
}

}  // namespace pipex::pipeline
