#include "pipeline/profile/profile.h"

#include <algorithm>
#include <map>

#include "pipeline/profile/profile_copier.h"

namespace pipex::pipeline {
namespace {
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
         dropped_callers.memory_use() + segments.capacity() * sizeof(segments[0]);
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

  ProfileCopier copy(other);
  copy.start(*this);
  for (u32 id = 0; id < other.entries.size(); ++id) {
    Label label = other.labels[other.entries[id].label];
    label.event = places.at(label.event);
    copy.entry(id, label);
  }

  for (u32 id = 0; id < other.dropped_callers.size(); ++id) {
    Label label = other.labels[other.dropped_callers[id].label];
    label.event = places.at(label.event);
    copy.dropped_caller(id, label);
  }
  dropped_functions.merge(other.dropped_functions);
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

}  // namespace pipex::pipeline
