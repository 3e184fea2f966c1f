#include "pipeline/profile/profile.h"

#include <algorithm>
#include <map>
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
    copy.module = to_.add_module({text(module.name), text(module.path), text(module.build_id)},
                                 from_.segments_of(copy.module));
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

// Adds to `events` those of `others` that it lacks, and returns the place of each. A name that
// stands twice in one list is two events.
std::vector<u32> join_events(std::vector<ProfileEvent>& events,
                             const std::vector<ProfileEvent>& others) {
  std::multimap<std::pair<std::string, bool>, u32> unmatched;
  for (u32 place = 0; place < events.size(); ++place)
    unmatched.emplace(std::pair(events[place].name, events[place].counts_nanoseconds), place);
  std::vector<u32> places;
  for (const ProfileEvent& other : others) {
    const auto [match, end] = unmatched.equal_range({other.name, other.counts_nanoseconds});
    places.push_back(match != end ? match->second : static_cast<u32>(events.size()));
    if (match != end) {
      unmatched.erase(match);
    } else {
      events.push_back(other);
      events.back().leader = places[std::min<std::size_t>(other.leader, places.size() - 1)];
    }
  }
  return places;
}

std::vector<ProfileEvent> all_events_of(const Profile& profile) {
  std::vector<ProfileEvent> events;
  for (u32 index = 0; index < std::max(profile.events.size(), profile.totals.size()); ++index)
    events.push_back(profile.event(index));
  return events;
}
}  // namespace

Profile::Profile() {
  const StringId unknown = texts.intern("[unknown]");
  modules.intern({unknown, unknown});
  frames.intern({.unused = 1});
  stacks.intern({});
}

u64 Profile::memory_of_names() const {
  return texts.memory_use() + modules.memory_use() + frames.memory_use() + labels.memory_use() +
         segments.capacity() * sizeof(segments[0]);
}

u32 Profile::add_module(const ProfileModule& module,
                        std::span<const formats::ElfSegment> loaded_from) {
  const u32 id = modules.intern(module);
  if (SegmentRange& range = modules.value(id); range.count == 0) {
    range = {static_cast<u32>(segments.size()), static_cast<u32>(loaded_from.size())};
    segments.insert(segments.end(), loaded_from.begin(), loaded_from.end());
  }
  return id;
}

void Profile::merge(const Profile& other) {
  const std::vector<ProfileEvent> others_events = all_events_of(other);
  events = all_events_of(*this);
  const std::vector<u32> places = join_events(events, others_events);
  totals.resize(events.size());
  for (std::size_t event = 0; event < other.totals.size(); ++event)
    totals[places[event]] += other.totals[event];

  ProfileCopier copy(other, *this);
  for (u32 id = 0; id < other.entries.size(); ++id) {
    const ProfileEntry& entry = other.entries[id];
    Label label = other.labels[entry.label];
    label.event = places.at(label.event);
    const ProfileEntry ours{copy.label(label), copy.frame(entry.leaf), copy.stack(entry.stack)};
    entries.value(entries.intern(ours)) += other.entries.value(id);
  }

  lost_samples += other.lost_samples;
  if (other.first_time > other.last_time) return;
  if (first_time > last_time) wall_clock_offset_ns = other.wall_clock_offset_ns;
  // Each boot has its own clock, so times meet by way of the wall clock.
  const bool has_both_clocks = wall_clock_offset_ns != 0 && other.wall_clock_offset_ns != 0;
  if (!has_both_clocks) {
    wall_clock_offset_ns = 0;
    return cover({other.first_time, other.last_time});
  }
  const u64 earlier_boot = std::min(wall_clock_offset_ns, other.wall_clock_offset_ns);
  const auto times_of = [earlier_boot](const Profile& profile) {
    const u64 shift = profile.wall_clock_offset_ns - earlier_boot;
    return profile.first_time > profile.last_time
               ? TimeSpan()
               : TimeSpan{profile.first_time + shift, profile.last_time + shift};
  };
  TimeSpan times = times_of(*this);
  times.cover(times_of(other));
  first_time = times.first;
  last_time = times.last;
  wall_clock_offset_ns = earlier_boot;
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
  kept.events = events;
  kept.lost_samples = lost_samples;
  kept.wall_clock_offset_ns = wall_clock_offset_ns;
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
