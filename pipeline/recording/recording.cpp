#include "pipeline/recording/recording.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "formats/perf/byte_order.h"

namespace pipex::pipeline {
namespace feature = formats::feature;
namespace field = formats::field;
using formats::Attr;
using formats::DecodeError;

u64 Tally::total_records() const { return std::accumulate(records.begin(), records.end(), u64{0}); }

double Tally::lost_percent() const {
  const auto lost = static_cast<double>(lost_samples());
  return lost == 0 ? 0 : 100 * lost / (lost + static_cast<double>(of(RecordType::sample)));
}

void Recording::check_header_size(u64 size, u64 offset) const {
  if (size > formats::limits::kFeatureSize) {
    throw DecodeError(
        offset, fmt::format("a part of the header has {} bytes, over the limit of 256 MiB", size));
  }
  if (charge_.bytes() + size > budget_.quota(quotas::kHeader)) {
    // Estimate the limit to suggest. A feature may be stored twice, and until the first feature
    // arrives, many more events of a similar size may follow.
    const u64 events_to_come =
        features_.empty() && !events_.empty() ? formats::limits::kEvents / events_.size() : 0;
    const u64 needed =
        charge_.bytes() * (1 + std::min<u64>(events_to_come, size < charge_.bytes() ? 16 : 0)) +
        2 * size + 4 * kMiB;
    throw std::runtime_error(
        fmt::format("the recording's header needs over {} MiB, too much for {}",
                    (charge_.bytes() + size) / kMiB, budget_.advice(quotas::kHeader, needed)));
  }
}

void Recording::add_event(formats::AttrRecord record, u64 offset) {
  if (events_.size() >= formats::limits::kEvents)
    throw DecodeError(offset, "there are more events than the limit of 16384");
  if (owners_.size() + record.ids.size() > formats::limits::kIds)
    throw DecodeError(offset, "there are more event IDs than the limit of 4194304");
  const formats::SampleLayout layout(record.attr);
  if (!events_.empty()) {
    const auto& first = events_[0];
    const bool same_fields =
        first.attr.get(Attr::kSampleType) == record.attr.get(Attr::kSampleType);
    if (first.layout.id_offset_in_sample() != layout.id_offset_in_sample() ||
        (layout.id_offset_in_sample() == 0 && !same_fields)) {
      throw DecodeError(
          offset,
          "the events' samples have no ID at a common offset, so they cannot be told apart");
    }
  }
  const u64 footprint = 2 * sizeof(EventType) + record.attr.bytes().size() + 48 * record.ids.size();
  check_header_size(footprint, offset);
  charge_.add(footprint);
  sampled_fields_ |= record.attr.get(Attr::kSampleType);
  has_stack_dumps_ = has_stack_dumps_ || record.attr.has_stack_dumps();
  defers_callchains_ = defers_callchains_ || record.attr.has(Attr::Flag::defer_callchain);
  trailer_sizes_.insert(layout.trailer_size());
  const auto index = static_cast<u16>(events_.size());
  for (const u64 id : record.ids) owners_.emplace(id, index);
  const formats::SampleLayout unwound(record.attr.unwound());
  events_.push_back(
      {std::move(record.attr), std::move(record.ids), "", layout, unwound, index, ""});
  header_items_.push_back({HeaderItem::Kind::event, index});
}

bool Recording::add_feature(u32 number, Buffer body, u64 offset) {
  if (number >= feature::kCount) return false;
  if (origin.is_foreign && number != feature::kEventDescriptions &&
      !formats::convert_feature(number, body, offset))
    return false;
  check_header_size(body.size(), offset);
  try {
    interpret_feature(number, body, offset);
  } catch (const DecodeError& error) {
    throw DecodeError(fmt::format("header feature {}", formats::feature_name(number)), error);
  }
  const u64 copies = number == feature::kTracingData ? 2 : 1;
  charge_.add(copies * body.size() + 64);
  features_[number] = std::move(body);
  header_items_.push_back({HeaderItem::Kind::feature, number});
  return true;
}

void Recording::interpret_feature(u32 number, Buffer& body, u64 offset) {
  switch (number) {
    case feature::kTracingData:
      tracepoints_ = formats::Tracepoints(body, offset);
      break;
    case feature::kHostname:
    case feature::kOsRelease:
    case feature::kVersion:
    case feature::kCpuDescription:
    case feature::kCpuId:
      formats::decode_text_feature(body, offset);
      break;
    case feature::kArch:
      if (auto name = formats::decode_text_feature(body, offset); !name.empty())
        architecture_ = name == "arm64" ? "aarch64" : std::move(name);
      break;
    case feature::kGroups:
      form_groups(formats::decode_groups(body, offset), offset);
      break;
    case feature::kEventDescriptions: {
      const auto described = formats::decode_event_descriptions(body, offset, origin.is_foreign);
      for (std::size_t i = 0; i < std::min(described.size(), events_.size()); ++i) {
        if (events_[i].given_name.empty()) name_event(events_[i], described[i].name);
      }
      body = {};  // Writers describe the events afresh, since attrs can change on the way.
      break;
    }
    default:
      break;
  }
}

void Recording::form_groups(const std::vector<formats::GroupDescription>& groups, u64 offset) {
  for (const auto& group : groups) {
    if (group.size == 0 || u64{group.leader} + group.size > events_.size())
      throw DecodeError(offset, "a group names events that do not exist");
    const auto members = std::span(events_).subspan(group.leader, group.size);
    members[0].group_name =
        group.name.empty() || group.name == "{anon_group}" ? "anon group" : group.name;
    const bool counts_branches = std::ranges::any_of(members, [](const EventType& member) {
      return (member.attr.get(Attr::kBranchType) & formats::branch_type::kCounters) != 0;
    });
    for (auto& member : members) {
      member.leader = static_cast<u16>(group.leader);
      // Samples that were checked against one layout must keep it.
      if (member.samples != 0) continue;
      member.layout = formats::SampleLayout(member.attr, counts_branches);
      member.unwound_layout = formats::SampleLayout(member.attr.unwound(), counts_branches);
    }
  }
}

void Recording::rename_event(u64 id, std::string_view name) {
  if (const auto index = event_of(id); index && !events_.empty()) name_event(events_[*index], name);
}

// The off-CPU event has the same attr as other BPF output events, so only its name identifies it.
void Recording::name_event(EventType& event, std::string_view name) {
  event.given_name = name;
  // Samples that were checked by the other layout may still be waiting.
  if (!event.attr.is_bpf_output() || !name.starts_with("offcpu-time") || event.samples > 0) return;
  has_off_cpu_event_ = event.is_off_cpu = true;
  event.layout.take_waits_from_raw_bytes();
  event.unwound_layout.take_waits_from_raw_bytes();
}

void Recording::note_thread(i32 pid, i32 tid) {
  constexpr u32 kMostThreads = 1 << 22;  // The kernel's limit.
  const auto index = static_cast<u32>(tid);
  if (index >= kMostThreads) return;
  if (index >= other_threads_.size()) other_threads_.resize(index + 1);
  other_threads_[index] = pid != tid;
}

void Recording::index_ids(Bytes record, u64 offset) {
  formats::FieldReader reader(record.subspan(formats::kRecordHeaderSize), offset);
  const auto count = reader.read<u64>("ID count");
  const auto entries = reader.words(count, "IDs", 4);
  // An entry is an ID, an index, a CPU and a TID.
  for (std::size_t i = 0; i < count; ++i) {
    const auto owner = owners_.find(entries[4 * i]);
    if (owner != owners_.end() && static_cast<i32>(entries[4 * i + 3]) == -1)
      ++events_[owner->second].cpu_count;
  }
  if (reader.remaining() < 16 * count) return;
  const auto machines = reader.words(count, "guests", 2);
  for (std::size_t i = 0; i < count; ++i) {
    const auto guest = static_cast<i32>(machines[2 * i]);
    if (guest > 0 && owners_.contains(entries[4 * i])) guests_[entries[4 * i]] = guest;
  }
}

std::string Recording::event_name(std::size_t index) const {
  const auto& event = events_[index];
  if (!event.given_name.empty()) return event.given_name;
  if (tracepoints_ && event.attr.get(Attr::kType) == Attr::kTracepoint) {
    if (auto name = tracepoints_->name(event.attr.get(Attr::kConfig)); !name.empty()) return name;
  }
  return event.attr.default_name();
}

std::optional<i32> Recording::guest_of(u64 id) const {
  const auto found = guests_.find(id);
  return found == guests_.end() ? std::nullopt : std::optional(found->second);
}

formats::SampleId Recording::sample_id(const Event& event) const {
  if (!formats::is_from_kernel(event.type)) return {};
  if (event.is_sample()) return layout(event).sample_id(event.data);
  auto id = layout(event).trailer(event.bytes());
  id.time = event.time;
  return id;
}

u32 Recording::online_cpus() const {
  const Bytes counts = feature_body(feature::kCpuCount);  // Those available come first.
  return counts.size() >= 2 * sizeof(u32) ? formats::load<u32>(&counts[sizeof(u32)]) : 0;
}

formats::CpuTopology Recording::cpu_topology() const {
  try {
    return formats::CpuTopology::decode(feature_body(feature::kCpuTopology),
                                        feature_body(feature::kCpuCount));
  } catch (const formats::DecodeError&) {
    return {};
  }
}

bool Recording::has_times_on_all_records() const {
  return !events_.empty() && events_[0].attr.has(Attr::Flag::sample_id_all);
}

bool Recording::has_callchains() const {
  return std::ranges::any_of(events_, [](const EventType& event) {
    return event.unwound_layout.has_callchain() || event.layout.has_branch_call_stack();
  });
}

void Recording::end_features(u32 number) {
  check_header_size(64, 0);
  charge_.add(64);
  header_items_.push_back({HeaderItem::Kind::end_of_features, number});
}

bool Recording::has_branch_stacks() const {
  return std::ranges::any_of(events_, [](const EventType& event) {
    return event.layout.has(field::kBranchStack) && !event.attr.is_dummy() &&
           (!event.layout.has_branch_call_stack() || !event.layout.has(field::kCallchain));
  });
}

u64 Recording::wall_clock_offset_ns() const {
  // After a version and the clock's number come one moment's wall time and its time on that clock.
  const Bytes clocks = feature_body(feature::kClockData);
  return clocks.size() < 24 ? 0 : formats::load<u64>(&clocks[8]) - formats::load<u64>(&clocks[16]);
}

Bytes Recording::feature_body(u32 number) const {
  const auto found = features_.find(number);
  return found == features_.end() ? Bytes() : Bytes(found->second);
}

std::string Recording::text_feature(u32 number) const {
  const auto found = features_.find(number);
  return found == features_.end() ? "" : formats::decode_text_feature(found->second);
}
}  // namespace pipex::pipeline
