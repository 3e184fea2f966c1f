#pragma once
#include <algorithm>
#include <optional>

#include "pipeline/io/worker_pool.h"
#include "pipeline/tables/frame_classes.h"
#include "pipeline/tables/report_options.h"

namespace pipex::pipeline {
// The rows of one section of a report: of one event, or of the members of a group side by side.
// It never changes, so any thread may read it.
class Rows {
 public:
  static LastComms last_comms_of(const Profile& profile);
  // For a part of a profile, which numbers its texts anew.
  static LastComms copy_last_comms(const LastComms& comms, const Profile& whole, Profile& part);

  // Rows that are only callers are left out once there are `most_rows`.
  Rows(const Profile& profile, const ReportOptions& options, std::vector<u32> events,
       std::size_t most_rows, WorkerPool& workers, const LastComms& last_comms);

  const std::vector<u32>& events() const { return events_; }
  std::size_t size() const { return rows_.size(); }
  // What the shares of an event are taken of.
  const Weight& total(std::size_t member) const { return totals_[member]; }
  double percent_of(u64 value, const Column& column, std::size_t member) const;
  bool is_complete() const { return is_complete_; }
  const RowValues& values(u32 row, std::size_t member) const {
    return values_[row * events_.size() + member];
  }
  // The weight that determines the row's share, its sort position and its call graph.
  u64 weight(u32 row) const {
    return options_.children ? values(row, 0).children : values(row, 0).self;
  }
  std::string text(u32 row, const Column& key) const { return key.text(source_of(row, key)); }
  KeySource source_of(u32 row, const Column& key) const;
  // For a key with few distinct values, a small number: rows with the same number have the same
  // text. Nothing for other keys.
  std::optional<u32> shared_cell(u32 row, const Column& key) const;
  u32 entry_count(u32 row) const { return rows_[row].entries; }
  FrameId frame(u32 row) const { return rows_[row].example; }
  // The rows over the percent limit, in order.
  std::vector<u32> sorted() const;
  // Starts fetching what printing these rows will read.
  void prefetch(std::span<const u32> rows) const;

  const FrameClasses& frame_classes() const { return frames_; }
  std::optional<u32> row_of(u32 label, FrameId frame) const {
    return find({label_classes_[label], frames_.of(frame)});
  }

  // Calls visit(frame, node) for each frame of an entry that counts towards a row: the leaf, with
  // the node zero, and with Children the stack, in the order of the call graph. `path` gets its
  // nodes.
  template <class Visit>
  void for_each_frame(const ProfileEntry& entry, std::vector<StackId>& path, Visit visit) const {
    const bool shows_all = !options_.shown_symbols.needs_locations();
    if (shows_all || is_shown(entry.leaf)) visit(entry.leaf, 0);
    if (!options_.children) return;
    path.clear();
    for (StackId node = entry.stack; node != 0; node = profile_.stacks[node].caller)
      path.push_back(node);
    if (options_.call_graph.callers_first) std::ranges::reverse(path);
    for (const StackId node : path) {
      if (const FrameId frame = profile_.stacks[node].frame; shows_all || is_shown(frame))
        visit(frame, node);
    }
  }

  // Workers go through the entries in parts.
  std::size_t part_count() const {
    return (profile_.entries.size() + entries_in_part_ - 1) / entries_in_part_;
  }
  auto entries_of_part(std::size_t part) const {
    const auto first = static_cast<u32>(part * entries_in_part_);
    return std::pair(first, std::min(first + entries_in_part_, profile_.entries.size()));
  }

 private:
  struct Key {
    u32 label, frame;  // Their classes.
  };
  struct Row {
    u32 label;  // Its class.
    FrameId example;
    u32 module = 0, depth = 0, entries = 0;
  };
  struct PartSums;

  std::optional<u32> find(Key key) const {
    if (first_rows_[key.frame] == 0) return std::nullopt;
    if (const u32 first = first_rows_[key.frame] - 1; rows_[first].label == key.label) return first;
    const auto later = later_rows_.find(key);
    return later ? std::optional(later_rows_.value(*later)) : std::nullopt;
  }
  // Nothing if it is only a caller, and there is no room for it.
  std::optional<u32> find_or_add(Key key, FrameId frame, bool is_leaf);
  void classify_labels();
  void add_all(WorkerPool& workers);
  void sum_part(std::size_t part, PartSums& sums) const;
  void add_sums(const PartSums& sums);
  void sum_totals();
  bool is_shown(FrameId frame) const {
    return profile_.passes_symbol_filter(frame, options_.shown_symbols);
  }
  using SortKey = std::function<u64(u32 row)>;
  std::vector<SortKey> sort_keys() const;
  // For each label class, its rank when sorted by the first `count` label keys.
  std::vector<u32> label_ranks(std::size_t count) const;

  const Profile& profile_;
  const ReportOptions& options_;
  std::vector<u32> events_;
  std::vector<Weight> totals_;
  std::vector<double> other_totals_;
  std::size_t most_rows_;
  u32 entries_in_part_;
  bool is_complete_ = true;
  const LastComms& last_comms_;
  FrameClasses frames_;
  StringPool label_texts_;
  // By label. The class is zero if its event is not of this section.
  std::vector<u32> label_classes_, label_members_;
  std::vector<u32> label_examples_;  // By class.
  BlockVector<Row> rows_;
  BlockVector<RowValues> values_;
  // Most frames have one row, which then needs no hashing.
  std::vector<u32> first_rows_;  // By frame class: the row plus one.
  InternTable<Key, u32> later_rows_;
};
}  // namespace pipex::pipeline
