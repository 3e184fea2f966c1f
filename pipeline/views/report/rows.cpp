#include "pipeline/views/report/rows.h"

#include <ranges>

#include "pipeline/core/keyed_sort.h"

namespace pipex::pipeline {
namespace {
bool is_of_label(const Column* column) { return column->is_key() && column->frame_parts.empty(); }

FrameParts frame_parts_of(const std::vector<const Column*>& columns) {
  FrameParts parts;
  for (const Column* column : columns) parts |= column->frame_parts;
  return parts;
}
}  // namespace

Rows::LastComms Rows::last_comms_of(const Profile& profile) {
  std::map<i32, StringId> comms;
  for (u32 id = 0; id < profile.labels.size(); ++id)
    comms[profile.labels[id].tid] = profile.labels[id].comm;
  return std::make_shared<const std::map<i32, StringId>>(std::move(comms));
}

Rows::Rows(const Profile& profile, const ReportOptions& options, std::vector<u32> events,
           std::size_t most_rows, LastComms last_comms)
    : profile_(profile),
      options_(options),
      events_(std::move(events)),
      most_rows_(most_rows),
      last_comms_(last_comms ? std::move(last_comms) : last_comms_of(profile)),
      frames_(profile, frame_parts_of(options.order)),
      label_classes_(profile.labels.size()),
      label_examples_(1) {
  add_all();
  sum_totals();
  if (is_complete_) return;
  // A row that was refused as a caller and then made as a leaf has missed some samples.
  most_rows_ = 0;
  for (std::size_t at = 0; at < values_.size(); ++at) values_[at] = {};
  for (std::size_t row = 0; row < rows_.size(); ++row) rows_[row].entries = 0;
  add_all();
}

void Rows::sum_totals() {
  for (const u32 event : events_)
    totals_.push_back(options_.is_relative || event >= profile_.totals.size()
                          ? Weight()
                          : profile_.totals[event]);
  for (std::size_t at = 0; options_.is_relative && at < values_.size(); ++at)
    totals_[at % events_.size()] += {values_[at].samples, values_[at].self};
}

void Rows::add_all() {
  std::vector<std::optional<u32>> members(events_.empty() ? 0 : std::ranges::max(events_) + 1);
  for (u32 member = 0; member < events_.size(); ++member) members.at(events_[member]) = member;
  const auto member_of = [&](u32 label) {
    const u32 event = profile_.labels[label].event;
    return event < members.size() ? members[event] : std::nullopt;
  };
  for (u32 id = 0; id < profile_.entries.size(); ++id) {
    if (const auto member = member_of(profile_.entries[id].label))
      add(profile_.entries[id], profile_.entries.value(id), *member);
  }
  for (u32 id = 0; options_.children && id < profile_.dropped_callers.size(); ++id) {
    const auto [label, frame] = profile_.dropped_callers[id];
    const auto member = member_of(label);
    if (!member || !is_shown(frame)) continue;
    if (const auto row = row_of(label_class(label), frame, has_room_for(frame)))
      values_[*row * events_.size() + *member].children +=
          profile_.dropped_callers.value(id).period;
  }
}

std::optional<u32> Rows::other_row_of(Key key, FrameId frame, bool may_add) {
  if (key.frame >= first_rows_.size()) first_rows_.resize(key.frame + 1);
  const bool is_first = first_rows_[key.frame] == 0;
  if (const auto later = is_first ? std::nullopt : later_rows_.find(key))
    return later_rows_.value(*later);
  if (!may_add) {
    is_complete_ = false;
    return std::nullopt;
  }
  const auto row = static_cast<u32>(rows_.size());
  rows_.push_back({key.label, key.frame, profile_.frames[frame].module});
  for (std::size_t member = 0; member < events_.size(); ++member) values_.push_back({});
  if (is_first) {
    first_rows_[key.frame] = row + 1;
  } else {
    later_rows_.intern(key, row);
  }
  return row;
}

// Each pass reads what the one before has fetched.
void Rows::prefetch(std::span<const u32> rows) const {
  for (const u32 row : rows) {
    formats::prefetch(&rows_[row]);
    formats::prefetch(&values(row, 0));
  }
  for (const u32 row : rows) frames_.prefetch(rows_[row].frame);
  for (const u32 row : rows) formats::prefetch(&frames_.example(rows_[row].frame));
}

void Rows::add(const ProfileEntry& entry, const Weight& weight, std::size_t member) {
  u32 depth = 0;
  for_each_row(entry, [&](u32 row, StackId node) {
    RowValues& values = values_[row * events_.size() + member];
    ++rows_[row].entries;
    values.children += weight.period;
    if (node != 0) {
      // Among equals, perf puts callers before their callees.
      rows_[row].depth = std::max(rows_[row].depth, static_cast<u32>(path_.size()) - depth++);
      return;
    }
    values.self += weight.period;
    values.samples += weight.samples;
    const formats::CpuMode mode = profile_.frames[entry.leaf].mode;
    if (mode == formats::CpuMode::user) values.user += weight.period;
    if (mode == formats::CpuMode::kernel) values.kernel += weight.period;
  });
}

u32 Rows::label_class(u32 label) {
  u32& known = label_classes_[label];
  if (known != 0) return known;
  std::string cells = "|";  // Never empty, so that zero can mean "not known yet".
  for (const Column* column : options_.order) {
    if (is_of_label(column))
      cells += column->text({profile_, profile_.labels[label], profile_.frames[0], *last_comms_,
                             column->sample_key}) +
               '\0';
  }
  known = label_texts_.intern(cells);
  if (known == label_examples_.size()) label_examples_.push_back(label);
  return known;
}

KeySource Rows::source_of(u32 row, const Column& key) const {
  return {profile_,
          profile_.labels[label_examples_[rows_[row].label]],
          frames_.example(rows_[row].frame),
          *last_comms_,
          key.sample_key,
          frame(row)};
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
            [this, part = std::move(part)](u32 row) { return part(rows_[row].frame); });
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
  sort_by_keys(shown, sort_keys());
  return shown;
}

std::optional<u32> Rows::shared_cell(u32 row, const Column& key) const {
  if (key.frame_parts.empty()) return rows_[row].label;
  return key.frame_parts == FrameParts(FramePart::module) ? std::optional(rows_[row].module)
                                                          : std::nullopt;
}
}  // namespace pipex::pipeline
