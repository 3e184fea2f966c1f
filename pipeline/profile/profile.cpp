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
  stacks.intern({});
}

u64 Profile::memory_use_of_frames() const {
  return texts.memory_use() + modules.memory_use() + frames.memory_use() + labels.memory_use() +
         segments.capacity() * sizeof(segments[0]) + start_lines.capacity() * sizeof(u32) +
         extents.capacity() * sizeof(SymbolExtent);
}

u64 Profile::memory_use_of_stacks() const {
  return stacks.memory_use() + entries.memory_use() + dropped_callers.memory_use();
}

u32 Profile::add_module(const ProfileModule& module,
                        std::span<const formats::ElfSegment> loaded_from) {
  const u32 id = modules.intern(module);
  SegmentRange& range = modules.value(id);
  if (range.count == 0 || (segments[range.first].is_relocated && !loaded_from.empty() &&
                           !loaded_from[0].is_relocated)) {
    range = {static_cast<u32>(segments.size()), static_cast<u32>(loaded_from.size())};
    segments.insert(segments.end(), loaded_from.begin(), loaded_from.end());
  }
  return id;
}

FrameId Profile::marker_frame(std::string_view name) {
  const StringId text = texts.intern(name);
  return frames.intern(
      {.module = modules.intern({text, text}), .function = text, .mode = formats::CpuMode::user});
}

void Profile::add_segment(u32 module, const formats::ElfSegment& segment) {
  constexpr std::size_t kMostSegments = 8;
  const auto known = segments_of(module);
  if (known.size() >= kMostSegments ||
      formats::segment_at(known, segment.offset + segment.file_size - 1) != nullptr)
    return;
  std::vector all(known.begin(), known.end());
  all.push_back(segment);
  modules.value(module) = {};
  add_module(modules[module], all);
}

void Profile::merge(const Profile& other) {
  const std::vector<ProfileEvent> others_events = all_events_of(other);
  events = all_events_of(*this);
  const std::vector<u32> places = join_events(events, others_events);
  merge(other, {.places = {places.begin(), places.end()}});
}

void Profile::merge(const Profile& other, const Joining& joining) {
  totals.resize(events.size());
  for (u32 event = 0; event < other.totals.size(); ++event) {
    const auto place = joining.places[event];
    if (place) totals[*place] += joining.weigh(event, other.totals[event]);
    if (place && event < other.other_totals.size()) {
      const double more = other.other_totals[event];
      other_total_of(*place) += more;
    }
  }

  ProfileCopier copy(other);
  copy.start(*this, [&joining](FrameId, ProfileFrame& frame) {
    if (joining.reshape) joining.reshape(frame);
    return true;
  });
  const StringId input = texts.intern(joining.input);
  const auto joined_label = [&](u32 id) -> std::optional<u32> {
    Label label = other.labels[id];
    if (!joining.places.at(label.event)) return std::nullopt;
    label.event = *joining.places[label.event];
    label = copy.converted(label);
    if (input != 0) label.input = input;
    return labels.intern(label);
  };
  for (u32 id = 0; id < other.entries.size(); ++id) {
    const ProfileEntry& entry = other.entries[id];
    if (const auto label = joined_label(entry.label))
      entries.value(entries.intern({*label, copy.frame(entry.leaf), copy.stack(entry.stack)})) +=
          joining.weigh(other.labels[entry.label].event, other.entries.value(id));
  }
  for (u32 id = 0; id < other.dropped_callers.size(); ++id) {
    const DroppedCaller& caller = other.dropped_callers[id];
    if (const auto label = joined_label(caller.label))
      dropped_callers.value(dropped_callers.intern({*label, copy.frame(caller.frame)})) +=
          joining.weigh(other.labels[caller.label].event, other.dropped_callers.value(id));
  }
  dropped_functions.merge(other.dropped_functions);
  quality += other.quality;
  if (other.times.is_empty()) return;
  if (times.is_empty()) wall_clock_offset_ns = other.wall_clock_offset_ns;
  // Each boot has its own clock, so align the times by the wall clock if both profiles have it.
  const u64 earlier_boot = std::min(wall_clock_offset_ns, other.wall_clock_offset_ns);
  const u64 shift = earlier_boot != 0 ? wall_clock_offset_ns - earlier_boot : 0;
  const u64 other_shift = earlier_boot != 0 ? other.wall_clock_offset_ns - earlier_boot : 0;
  times = {times.first + shift, times.last + shift};
  times.cover({other.times.first + other_shift, other.times.last + other_shift});
  wall_clock_offset_ns = earlier_boot;
}

void Profile::reweigh(u32 event, const std::function<Weight(const Weight&)>& change) {
  Weight left_out = total_of(event);
  Weight sum;
  for (u32 id = 0; id < entries.size(); ++id) {
    if (labels[entries[id].label].event != event) continue;
    Weight& weight = entries.value(id);
    left_out = {left_out.samples - weight.samples, left_out.period - weight.period};
    weight = change(weight);
    sum += weight;
  }
  for (u32 id = 0; id < dropped_callers.size(); ++id) {
    if (labels[dropped_callers[id].label].event == event)
      dropped_callers.value(id) = change(dropped_callers.value(id));
  }
  totals[event] = sum += change(left_out);
}

void Profile::set_decimals(u32 event, u8 decimals) {
  const u8 before = events[event].decimals;
  if (decimals == before) return;
  reweigh(event, [=](const Weight& weight) {
    return Weight{weight.samples,
                  formats::Decimal{weight.period, before}.digits_at(decimals).value()};
  });
  events[event].decimals = decimals;
}

bool Profile::has_name(FrameId frame) const {
  const std::string_view name = texts[frames[frame].function];
  return !name.empty() && (name == kHidden || !name.starts_with('[') || !name.ends_with(']'));
}

bool Profile::passes_symbol_filter(FrameId frame, const Selection& selection) const {
  const ProfileModule& module = module_of(frames[frame]);
  return selection.has_symbol(texts[module.name], texts[module.path],
                              texts[frames[frame].function]);
}

bool Profile::has_callers() const {
  for (StackId id = 1; id < stacks.size(); ++id) {
    if (stacks[id].caller != 0 && !frames[stacks[id].frame].is_inlined) return true;
  }
  return false;
}

Profile Profile::without_samples() const {
  Profile rest;
  rest.events = events;
  rest.totals = totals;
  rest.other_totals = other_totals;
  rest.quality = quality;
  rest.handed_over_entries = handed_over_entries;
  rest.shrink_step = shrink_step;
  rest.wall_clock_offset_ns = wall_clock_offset_ns;
  rest.times = times;
  rest.dropped_functions = dropped_functions;
  return rest;
}

ProfileEntry without_kernel_frames_of_wait(const Profile& profile, ProfileEntry entry) {
  if (!is_wait(profile.labels[entry.label].state)) return entry;
  const auto frame_at = [&profile](StackId at) { return profile.frames[profile.stacks[at].frame]; };
  StackId user = entry.stack;
  while (user != 0 && formats::is_kernel(frame_at(user).mode)) user = profile.stacks[user].caller;
  StackId outer = user;
  while (outer != 0 && frame_at(outer).is_inlined) outer = profile.stacks[outer].caller;
  return outer == 0 ? entry : ProfileEntry{entry.label, profile.stacks[outer].frame, user};
}

}  // namespace pipex::pipeline
