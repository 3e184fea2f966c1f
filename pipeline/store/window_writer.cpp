#include "pipeline/store/window_writer.h"

#include <fmt/core.h>
#include <ctime>

#include "pipeline/profile/common_event.h"

namespace pipex::pipeline {

using formats::RowWriter;

bool WindowWriter::has_label(std::string_view key) const {
  return contains(origin_.labels, key, &UserLabel::key);
}

// Labels that all samples of a pprof file share become labels of the window, so that the server can
// filter on them.
void WindowWriter::take_common_labels(const Profile& profile) {
  std::vector<SampleLabel> common;
  for (u32 id = 0; id < profile.labels.size(); ++id) {
    const auto own = decode_labels(profile.texts[profile.labels[id].sample_labels]);
    if (id == 0) common = own;
    std::erase_if(common, [&own](const SampleLabel& label) {
      return label.is_number || !contains(own, label) ||
             std::ranges::count(own, label.key, &SampleLabel::key) > 1;
    });
  }
  for (const SampleLabel& label : common) {
    if (!has_label(label.key) && label.key.find('=') == std::string::npos)
      origin_.labels.push_back({label.key, label.value});
  }
}

std::string WindowWriter::own_labels(std::string_view encoded) {
  std::vector<SampleLabel> labels = decode_labels(encoded);
  std::erase_if(labels, [this](const SampleLabel& label) { return has_label(label.key); });
  for (const SampleLabel& label : labels) sample_keys_.insert(label.key);
  return encode_labels(std::move(labels));
}

u64 WindowWriter::add_frame(const Profile& profile, FrameId id) {
  const ProfileFrame frame = profile.frames[id];
  const ProfileModule& module = profile.module_of(frame);
  const auto text = [&profile](StringId number) { return std::string(profile.texts[number]); };
  RowWriter row;
  schema::Frame{.function = text(frame.function),
                .symbol = text(frame.symbol),
                .defining_file = text(frame.defining_file),
                .file = text(frame.file),
                .line = frame.file != 0 ? frame.line : 0,
                .start_line = profile.start_line_of(id),
                .module = frame.module != 0 ? text(module.path) : "",
                .build_id = text(module.build_id),
                .mode = static_cast<u8>(frame.mode),
                .is_inlined = static_cast<u8>(frame.is_inlined)}
      .write(row);
  const u64 stored_id = schema::id_of(row.bytes());
  file_.add(schema::kFrames, stored_id, row.bytes());
  return stored_id;
}

void WindowWriter::add(const Profile& part, const EventChoice& events) {
  // In the table, in the sorted list, and in the row and its copies on the way.
  constexpr u64 kBytesPerStack = 150;
  has_parts_ = true;
  std::vector<u64> frame_ids(part.frames.size());
  std::vector<std::optional<std::string>> sample_labels(part.labels.size());
  schema::Stack stack;
  const auto push = [&](FrameId frame) {
    if (frame_ids[frame] == 0) frame_ids[frame] = add_frame(part, frame);
    stack.frames.push_back(frame_ids[frame]);
  };
  for (u32 id = 0; id < part.entries.size(); ++id) {
    const ProfileEntry& entry = part.entries[id];
    if (!events.has(part, entry)) continue;
    const Label& label = part.labels[entry.label];
    stack.frames.clear();
    if (entry.stack == 0) push(entry.leaf);
    for (const FrameId frame : part.frames_of(entry.stack)) push(frame);
    std::ranges::reverse(stack.frames);
    stack.comm = label.has_no_command != 0 ? "" : part.texts[label.comm];
    stack.state = name_of(label.state);
    std::optional<std::string>& own = sample_labels[entry.label];
    if (!own) own = own_labels(part.texts[label.sample_labels]);
    stack.sample_labels = *own;
    RowWriter row;
    stack.write(row);
    const auto [sum, is_new] = weights_.try_emplace(schema::id_of(row.bytes()));
    sum->second += part.entries.value(id);
    if (is_new) file_.add(schema::kStacks, sum->first, row.bytes());
  }
  charge_.set(weights_.size() * kBytesPerStack);
  if (charge_.bytes() > budget_.quota(quotas::kStoredWindow))
    throw std::runtime_error("the stacks of one window do not fit " +
                             budget_.advice(quotas::kStoredWindow, 2 * charge_.bytes()));
}

void WindowWriter::add_last(const Profile& part, const EventChoice& events) {
  if (!has_parts_) take_common_labels(part);
  add(part, events);
}

UniqueFd WindowWriter::finish(const Facts& facts) {
  if (facts.event.decimals != 0)
    throw std::runtime_error("ClickHouse holds whole weights, and these have fractions");
  if (sample_keys_.contains(std::string(kHost)))
    throw std::runtime_error(
        "a window is of one host, and these samples name several; export each host's file alone");
  if (!has_label(kHost)) origin_.labels.push_back({std::string(kHost), origin_.host});
  write_window(facts);
  return file_.finish();
}

void WindowWriter::write_window(const Facts& facts) {
  const auto& [event, span, clock_offset, quality] = facts;
  // The window's ID is a hash of these, so their order must not depend on how the profile was read.
  std::vector<std::tuple<u64, u64, u64>> sorted;
  sorted.reserve(weights_.size());
  for (const auto& [id, weight] : weights_) sorted.emplace_back(weight.samples, weight.period, id);
  std::ranges::sort(sorted);
  std::array<std::vector<u64>, 3> columns;
  auto& [samples, periods, hashes] = columns;
  u64 whole = 0;
  for (const auto& [count, period, id] : sorted) {
    samples.push_back(count);
    periods.push_back(period);
    hashes.push_back(id);
    whole += period;
  }
  std::vector<std::string> labels;
  for (const auto& [key, value] : origin_.labels)
    labels.push_back(fmt::format("{}={}", key, value));
  std::ranges::sort(labels);
  RowWriter weights;
  weights.put(hashes, samples, periods);
  RowWriter rest;
  rest.put(counted_event_name(event), schema::unit_of(event), event.name, labels,
           schema::id_of(RowWriter().put(labels).bytes()),
           std::vector(sample_keys_.begin(), sample_keys_.end()),
           static_cast<u8>(event.has_counts));

  const u64 length = span.length();
  const u64 end =
      origin_.file_seconds != 0 ? origin_.file_seconds : static_cast<u64>(std::time(nullptr));
  const u64 start = clock_offset != 0 ? (clock_offset + span.first) / kSecond
                                      : end - std::min(end, length / kSecond);
  // For the window's ID, use the first of these times that is known. The later ones are less
  // stable: a recording's clock offset may be a guess, and copying a file changes its date.
  const u64 own_time = span.first != 0     ? span.first
                       : clock_offset != 0 ? clock_offset
                                           : origin_.file_seconds;
  const u64 id = schema::id_of(
      RowWriter()
          .put(schema::id_of(weights.bytes()), schema::id_of(rest.bytes()), own_time, length)
          .bytes());
  weights.put(static_cast<u32>(start), length).put_encoded(rest.bytes());
  weights.put(quality.lost_samples, quality.kept_samples, quality.cut_stacks,
              static_cast<u8>(quality.is_damaged), static_cast<u8>(quality.was_throttled), whole);
  file_.add(schema::kWindows, id, weights.bytes());
}

}  // namespace pipex::pipeline
