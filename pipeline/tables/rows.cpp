#include "pipeline/tables/rows.h"

#include <cmath>

#include "pipeline/core/keyed_sort.h"
#include "pipeline/core/percent.h"
#include "pipeline/io/in_order.h"
#include "pipeline/profile/function_totals.h"

namespace pipex::pipeline {
namespace {
constexpr u32 kLookAhead = 8;

bool is_of_label(const Column* column) { return column->is_key() && column->frame_parts.empty(); }

// The sums of a part take room beside the rows, so a small budget gets small parts.
u32 entries_in_part_for(const Profile& profile, std::size_t most_rows) {
  const u64 frames_per_entry = 1 + profile.stacks.size() / std::max(profile.entries.size(), 1U);
  return static_cast<u32>(std::clamp<u64>(most_rows / 128 / frames_per_entry, 1, 16 * kKiB));
}

}  // namespace

LastComms Rows::last_comms_of(const Profile& profile) {
  LastComms comms;
  for (u32 id = 0; id < profile.labels.size(); ++id)
    comms[profile.labels[id].tid] = profile.labels[id].comm;
  return comms;
}

LastComms Rows::copy_last_comms(const LastComms& comms, const Profile& whole, Profile& part) {
  LastComms copies;
  for (u32 id = 0; id < part.labels.size(); ++id) {
    for (const i32 task : {part.labels[id].pid, part.labels[id].tid}) {
      if (const auto named = comms.find(task); named != comms.end())
        copies[task] = part.texts.intern(whole.texts[named->second]);
    }
  }
  return copies;
}

// The rows of some entries, in the order in which they first occur.
struct Rows::PartSums {
  struct Row {
    u32 label;
    FrameId example, frame_class;
    u32 depth = 0, entries = 0;
    u64 user = 0, kernel = 0, other = 0;
    bool is_leaf = false;
  };

  struct Key {
    u32 label_class, member, frame_class;
  };

  InternTable<Key> numbers;
  std::vector<Row> rows;
  FunctionTotals<Weight> totals;
};

Rows::Rows(const Profile& profile, const ReportOptions& options, std::vector<u32> events,
           std::size_t most_rows, WorkerPool& workers, const LastComms& last_comms)
    : profile_(profile),
      options_(options),
      events_(std::move(events)),
      most_rows_(most_rows),
      entries_in_part_(entries_in_part_for(profile, most_rows)),
      last_comms_(last_comms),
      frames_(profile, frame_parts_of(options.order), workers),
      label_classes_(profile.labels.size()),
      label_members_(profile.labels.size()),
      label_examples_(1),
      first_rows_(profile.frames.size()) {
  classify_labels();
  add_all(workers);
  sum_totals();
  if (is_complete_) return;
  // A row that was refused as a caller and then made as a leaf has missed some samples.
  most_rows_ = 0;
  for (std::size_t at = 0; at < values_.size(); ++at) values_[at] = {};
  for (std::size_t row = 0; row < rows_.size(); ++row) rows_[row].entries = 0;
  add_all(workers);
}

void Rows::sum_totals() {
  for (const u32 event : events_) {
    const auto total_among = [&]<class Total>(const std::vector<Total>& totals) {
      return options_.is_relative || event >= totals.size() ? Total() : totals[event];
    };
    totals_.push_back(total_among(profile_.totals));
    other_totals_.push_back(total_among(profile_.other_totals));
  }
  for (std::size_t at = 0; options_.is_relative && at < values_.size(); ++at) {
    totals_[at % events_.size()] += {values_[at].samples, values_[at].self};
    other_totals_[at % events_.size()] += static_cast<double>(values_[at].other);
  }
}

double Rows::percent_of(u64 value, const Column& column, std::size_t member) const {
  return pipeline::percent_of(value, column.value == &RowValues::other
                                         ? static_cast<u64>(std::round(other_totals_[member]))
                                         : totals_[member].period);
}

void Rows::classify_labels() {
  std::vector<std::optional<u32>> members(events_.empty() ? 0 : std::ranges::max(events_) + 1);
  for (u32 member = 0; member < events_.size(); ++member) members.at(events_[member]) = member;
  for (u32 id = 0; id < profile_.labels.size(); ++id) {
    const Label& label = profile_.labels[id];
    const auto member = label.event < members.size() ? members[label.event] : std::nullopt;
    if (!member) continue;
    std::string cells = "|";  // Never empty, so that no class is zero.
    for (const Column* column : options_.order) {
      if (is_of_label(column))
        cells += column->text({*column, profile_, label, 0, last_comms_}) + '\0';
    }
    label_members_[id] = *member;
    label_classes_[id] = label_texts_.intern(cells);
    if (label_classes_[id] == label_examples_.size()) label_examples_.push_back(id);
  }
}

void Rows::add_all(WorkerPool& workers) {
  std::vector<PartSums> sums(std::min<std::size_t>(workers.parts_at_once(), 16));
  run_in_order(
      workers, part_count(), sums.size(),
      [&](std::size_t part, std::size_t slot) { sum_part(part, sums[slot]); },
      [&](std::size_t, std::size_t slot) { add_sums(sums[slot]); });
  for (u32 id = 0; options_.children && id < profile_.dropped_callers.size(); ++id) {
    const auto [label, frame] = profile_.dropped_callers[id];
    if (label_classes_[label] == 0 || !is_shown(frame)) continue;
    if (const auto row = find_or_add({label_classes_[label], frames_.of(frame)}, frame, false))
      values_[*row * events_.size() + label_members_[label]].children +=
          profile_.dropped_callers.value(id).period;
  }
}

void Rows::sum_part(std::size_t part, PartSums& sums) const {
  sums.numbers.clear();
  sums.rows.clear();
  sums.totals.clear();
  std::vector<StackId> path;
  for (auto [id, end] = entries_of_part(part); id < end; ++id) {
    if (id + kLookAhead < end) {
      frames_.prefetch(profile_.entries[id + kLookAhead].leaf);
      profile_.frames.prefetch(profile_.entries[id + kLookAhead].leaf);
    }
    const ProfileEntry& entry = profile_.entries[id];
    if (label_classes_[entry.label] == 0) continue;
    const Weight& weight = profile_.entries.value(id);
    const u32 label_class = label_classes_[entry.label], member = label_members_[entry.label];
    sums.totals.begin_stack(weight);
    u32 depth = 0;
    for_each_frame(entry, path, [&](FrameId frame, StackId node) {
      const u32 number = sums.numbers.intern({label_class, member, frames_.of(frame)});
      if (number == sums.rows.size()) sums.rows.push_back({entry.label, frame, frames_.of(frame)});
      if (!sums.totals.add(number)) return;
      PartSums::Row& row = sums.rows[number];
      ++row.entries;
      if (node != 0) {
        // Among equals, perf puts callers before their callees.
        row.depth = std::max(row.depth, static_cast<u32>(path.size()) - depth++);
        return;
      }
      sums.totals.add_leaf(number);
      row.is_leaf = true;
      const formats::CpuMode mode = profile_.frames[frame].mode;
      if (mode == formats::CpuMode::user) row.user += weight.period;
      if (mode == formats::CpuMode::kernel) row.kernel += weight.period;
      if (const Label& own = profile_.labels[entry.label]; own.parallelism != 0)
        row.other += static_cast<u64>(
            std::round(profile_.events[own.event].other_measure(weight.period, own.parallelism)));
    });
  }
}

void Rows::add_sums(const PartSums& sums) {
  for (u32 number = 0; number < sums.rows.size(); ++number) {
    if (number + 2 * kLookAhead < sums.rows.size()) {
      const PartSums::Row& later = sums.rows[number + 2 * kLookAhead];
      formats::prefetch(&first_rows_[later.frame_class]);
      profile_.frames.prefetch(later.example);
      if (const u32 row = first_rows_[sums.rows[number + kLookAhead].frame_class]; row != 0) {
        formats::prefetch(&rows_[row - 1]);
        formats::prefetch(&values(row - 1, 0));
      }
    }
    const PartSums::Row& part = sums.rows[number];
    const auto row =
        find_or_add({label_classes_[part.label], part.frame_class}, part.example, part.is_leaf);
    if (!row) continue;
    rows_[*row].entries += part.entries;
    rows_[*row].depth = std::max(rows_[*row].depth, part.depth);
    const auto [self, total] = sums.totals[number];
    RowValues& values = values_[*row * events_.size() + label_members_[part.label]];
    values = {values.self + self.period,     values.children + total.period,
              values.samples + self.samples, values.user + part.user,
              values.kernel + part.kernel,   values.other + part.other};
  }
}

std::optional<u32> Rows::find_or_add(Key key, FrameId frame, bool is_leaf) {
  if (const auto known = find(key)) return known;
  // The last quarter of the room is for callers that have names.
  const std::size_t room =
      profile_.frames[frame].function != 0 ? most_rows_ : most_rows_ - most_rows_ / 4;
  if (!is_leaf && rows_.size() >= room) {
    is_complete_ = false;
    return std::nullopt;
  }
  const auto row = static_cast<u32>(rows_.size());
  rows_.push_back({key.label, frame, profile_.frames[frame].module});
  for (std::size_t member = 0; member < events_.size(); ++member) values_.push_back({});
  if (first_rows_[key.frame] == 0) {
    first_rows_[key.frame] = row + 1;
  } else {
    later_rows_.intern(key, row);
  }
  return row;
}

// The second pass reads what the first has fetched.
void Rows::prefetch(std::span<const u32> rows) const {
  for (const u32 row : rows) {
    formats::prefetch(&rows_[row]);
    formats::prefetch(&values(row, 0));
  }
  for (const u32 row : rows) profile_.frames.prefetch(rows_[row].example);
}

KeySource Rows::source_of(u32 row, const Column& key) const {
  return {key, profile_, profile_.labels[label_examples_[rows_[row].label]], frame(row),
          last_comms_};
}

std::vector<u32> Rows::label_ranks(std::size_t count) const {
  if (std::cmp_equal(count, std::ranges::count_if(options_.order, is_of_label)))
    return label_texts_.ranks();
  StringPool starts;
  std::vector<u32> ranks(label_texts_.size());
  for (StringId id = 1; id < ranks.size(); ++id) {
    std::size_t end = 0;
    for (std::size_t cell = 0; cell < count; ++cell) end = label_texts_[id].find('\0', end) + 1;
    ranks[id] = starts.intern(label_texts_[id].substr(0, end));
  }
  const std::vector<u32> places = starts.ranks();
  for (u32& rank : ranks) rank = places[rank];
  return ranks;
}

std::vector<Rows::SortKey> Rows::sort_keys() const {
  std::vector<SortKey> keys;
  std::size_t ranked_label_keys = 0;
  bool has_frame = false;
  for (auto at = options_.order.begin(); at != options_.order.end(); ++at) {
    const Column* column = *at;
    for (std::size_t member = 0; !column->is_key() && member < events_.size(); ++member) {
      keys.emplace_back(
          [this, column, member](u32 row) { return ~(values(row, member).*column->value); });
    }
    if (column->value == &RowValues::children)
      keys.emplace_back([this](u32 row) { return ~u64{rows_[row].depth}; });
    // All keys of the label up to the next figure sort as one.
    const auto next_figure =
        std::find_if_not(at, options_.order.end(), std::mem_fn(&Column::is_key));
    const std::size_t label_keys = std::count_if(options_.order.begin(), next_figure, is_of_label);
    if (is_of_label(column) && label_keys > std::exchange(ranked_label_keys, label_keys))
      keys.emplace_back(
          [this, ranks = label_ranks(label_keys)](u32 row) { return ranks[rows_[row].label]; });
    if (!column->frame_parts.empty() && !has_frame) {
      has_frame = true;
      for (auto& part : frames_.sort_keys())
        keys.emplace_back(
            [this, part = std::move(part)](u32 row) { return part(rows_[row].example); });
    }
  }
  return keys;
}

std::vector<u32> Rows::sorted() const {
  const double least = options_.least_percent / 100 * static_cast<double>(total(0).period);
  std::vector<u32> shown;
  shown.reserve(rows_.size());
  for (u32 row = 0; row < rows_.size(); ++row) {
    if (static_cast<double>(weight(row)) >= least) shown.push_back(row);
  }
  sort_by_keys(shown, sort_keys(), [this](std::span<const u32> rows) { prefetch(rows); });
  return shown;
}

std::optional<u32> Rows::shared_cell(u32 row, const Column& key) const {
  if (key.frame_parts.empty()) return rows_[row].label;
  return key.frame_parts == FrameParts(FramePart::module) ? std::optional(rows_[row].module)
                                                          : std::nullopt;
}
}  // namespace pipex::pipeline
