#include "pipeline/profile/event_parts.h"

#include <algorithm>

namespace pipex::pipeline {

EventParts::EventParts(const Profile& profile)
    : profile_(profile),
      copier_(profile),
      entries_(profile.totals.size()),
      dropped_callers_(profile.totals.size()) {
  for (u32 id = 0; id < profile.entries.size(); ++id)
    entries_[profile.labels[profile.entries[id].label].event].push_back(id);
  for (u32 id = 0; id < profile.dropped_callers.size(); ++id)
    dropped_callers_[profile.labels[profile.dropped_callers[id].label].event].push_back(id);
}

std::size_t EventParts::entry_count(std::span<const u32> events) const {
  std::size_t count = 0;
  for (const u32 event : events) count += entries_[event].size();
  return count;
}

Profile EventParts::of(std::span<const u32> events) {
  Profile part;
  copier_.start(part);
  const auto label_for = [this](u32 id, u32 member) {
    Label label = profile_.labels[id];
    label.event = member;
    return label;
  };
  // Entries keep their order, which decides among equal rows.
  std::vector<std::pair<u32, u32>> entries;
  for (u32 member = 0; member < events.size(); ++member) {
    part.events.push_back(profile_.event(events[member]));
    part.events.back().leader = 0;
    part.totals.push_back(profile_.totals[events[member]]);
    if (events[member] < profile_.other_totals.size())
      part.other_total_of(member) = profile_.other_totals[events[member]];
    for (const u32 id : entries_[events[member]]) entries.emplace_back(id, member);
  }
  std::ranges::sort(entries);
  for (const auto& [id, member] : entries)
    copier_.entry(id, label_for(profile_.entries[id].label, member));
  for (u32 member = 0; member < events.size(); ++member) {
    for (const u32 id : dropped_callers_[events[member]])
      copier_.dropped_caller(id, label_for(profile_.dropped_callers[id].label, member));
  }
  return part;
}

}  // namespace pipex::pipeline
