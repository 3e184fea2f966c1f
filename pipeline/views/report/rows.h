#pragma once
#include <algorithm>
#include <map>
#include <optional>

#include "pipeline/views/report/frame_classes.h"
#include "pipeline/views/report/report_options.h"

namespace pipex::pipeline {
// The rows of one section of a report: of one event, or of the members of a group side by side.
class Rows {
 public:
  using LastComms = std::shared_ptr<const std::map<i32, StringId>>;  // By tid.
  static LastComms last_comms_of(const Profile& profile);

  // Rows that are only callers are left out once there are `most_rows`. With no `last_comms`, it
  // takes the profile's.
  Rows(const Profile& profile, const ReportOptions& options, std::vector<u32> events,
       std::size_t most_rows, LastComms last_comms = nullptr);

  const std::vector<u32>& events() const { return events_; }
  std::size_t size() const { return rows_.size(); }
  // What the shares of an event are taken of.
  const Weight& total(std::size_t member) const { return totals_[member]; }
  bool is_complete() const { return is_complete_; }
  const RowValues& values(u32 row, std::size_t member) const {
    return values_[row * events_.size() + member];
  }
  // What the row's share, its place and its call graph go by.
  u64 weight(u32 row) const {
    return options_.children ? values(row, 0).children : values(row, 0).self;
  }
  std::string text(u32 row, const Column& key) const { return key.text(source_of(row, key)); }
  KeySource source_of(u32 row, const Column& key) const;
  // For a key whose few texts many rows share: a small number that tells which this row has.
  std::optional<u32> shared_cell(u32 row, const Column& key) const;
  u32 entry_count(u32 row) const { return rows_[row].entries; }
  FrameId frame(u32 row) const { return frames_.example_id(rows_[row].frame); }
  // The rows over the percent limit, in order.
  std::vector<u32> sorted() const;
  // Starts fetching what printing these rows will read.
  void prefetch(std::span<const u32> rows) const;

  // Calls visit(row, node) once for each row that an entry counts towards. `node` is where the
  // row's frame is in the entry's stack, or zero for the row of the leaf.
  template <class Visit>
  void for_each_row(const ProfileEntry& entry, Visit visit) {
    ++visit_;
    const u32 label = label_class(entry.label);
    const auto visit_once = [&](FrameId frame, StackId node) {
      if (options_.shown_places.needs_locations() && !is_shown(frame)) return;
      const auto row = row_of(label, frame, node == 0 || has_room_for(frame));
      if (!row || rows_[*row].visit == visit_) return;
      rows_[*row].visit = visit_;
      visit(*row, node);
    };
    visit_once(entry.leaf, 0);
    if (!options_.children) return;
    path_.clear();
    for (StackId node = entry.stack; node != 0; node = profile_.stacks[node].caller)
      path_.push_back(node);
    // Of a recursive function's frames, the first in the graph's order counts.
    if (options_.call_graph.callers_first) std::ranges::reverse(path_);
    for (const StackId node : path_) visit_once(profile_.stacks[node].frame, node);
  }

 private:
  struct Key {
    u32 label, frame;
  };
  struct Row {
    u32 label, frame;  // Their classes.
    u32 module = 0, visit = 0, depth = 0, entries = 0;
  };

  std::optional<u32> row_of(u32 label, FrameId frame, bool may_add) {
    const u32 frame_class = frames_.of(frame);
    if (frame_class < first_rows_.size() && first_rows_[frame_class] != 0) [[likely]] {
      const u32 first = first_rows_[frame_class] - 1;
      if (rows_[first].label == label) return first;
    }
    return other_row_of({label, frame_class}, frame, may_add);
  }
  std::optional<u32> other_row_of(Key key, FrameId frame, bool may_add);
  // The last quarter of the room is for callers that have names.
  bool has_room_for(FrameId caller) const {
    return rows_.size() < most_rows_ - most_rows_ / 4 ||
           (rows_.size() < most_rows_ && profile_.frames[caller].function != 0);
  }
  void add_all();
  void sum_totals();
  void add(const ProfileEntry& entry, const Weight& weight, std::size_t member);
  bool is_shown(FrameId frame) const { return profile_.is_in_places(frame, options_.shown_places); }
  u32 label_class(u32 label);
  using SortKey = std::function<u64(u32 row)>;
  std::vector<SortKey> sort_keys() const;
  // By label class: its place, going by the first `count` keys of the label.
  std::vector<u32> label_ranks(std::size_t count) const;

  const Profile& profile_;
  const ReportOptions& options_;
  std::vector<u32> events_;
  std::vector<Weight> totals_;
  std::size_t most_rows_;
  bool is_complete_ = true;
  LastComms last_comms_;
  FrameClasses frames_;
  StringPool label_texts_;
  std::vector<u32> label_classes_, label_examples_;
  BlockVector<Row> rows_;
  BlockVector<RowValues> values_;
  // Most frames have one row, which then needs no hashing.
  std::vector<u32> first_rows_;  // By frame class: the row plus one.
  InternTable<Key, u32> later_rows_;
  u32 visit_ = 0;
  std::vector<StackId> path_;
};
}  // namespace pipex::pipeline
