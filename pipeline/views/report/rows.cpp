#include "pipeline/views/report/rows.h"

#include <ranges>

namespace pipex::pipeline {
namespace {
u32 frame_parts_of(const std::vector<const Column*>& columns) {
  u32 parts = 0;
  for (const Column* column : columns) parts |= column->frame_parts;
  return parts;
}
}  // namespace

Rows::Rows(const Profile& profile, const ReportOptions& options, std::vector<u32> events,
           std::size_t most_rows)
    : profile_(profile),
      options_(options),
      events_(std::move(events)),
      most_rows_(most_rows),
      frames_(profile, frame_parts_of(options.order)),
      label_classes_(profile.labels.size()),
      label_examples_(1) {
  for (u32 id = 0; id < profile.labels.size(); ++id)
    last_comms_[profile.labels[id].tid] = profile.labels[id].comm;
  for (u32 id = 0; id < profile.entries.size(); ++id) {
    const auto member = std::ranges::find(events_, profile.labels[profile.entries[id].label].event);
    if (member != events_.end())
      add(profile.entries[id], profile.entries.value(id),
          static_cast<std::size_t>(member - events_.begin()));
  }
}

void Rows::add(const ProfileEntry& entry, const Weight& weight, std::size_t member) {
  u32 depth = 0;
  for_each_row(entry, [&](u32 row, StackId node) {
    values_.resize(rows_.size() * events_.size());
    RowValues& values = values_[row * events_.size() + member];
    ++rows_.value(row).entries;
    values.children += weight.period;
    if (node != 0) {
      // Among equals, perf puts callers before their callees.
      rows_.value(row).depth =
          std::max(rows_.value(row).depth, static_cast<u32>(path_.size()) - depth++);
      return;
    }
    values.self += weight.period;
    values.samples += weight.samples;
    const formats::CpuMode mode = profile_.frames[entry.leaf].mode;
    if (mode == formats::CpuMode::user) values.user += weight.period;
    if (mode == formats::CpuMode::kernel) values.kernel += weight.period;
  });
}

bool Rows::is_shown(FrameId frame) const {
  const ProfileModule& module = profile_.module_of(profile_.frames[frame]);
  return options_.shown_places.has_place(profile_.texts[module.name], profile_.texts[module.path],
                                         profile_.texts[profile_.frames[frame].function]);
}

u32 Rows::label_class(u32 label) {
  u32& known = label_classes_[label];
  if (known != 0) return known;
  std::string cells = "|";  // Never empty, so that zero can mean "not known yet".
  for (const Column* column : options_.order) {
    if (column->is_key() && column->frame_parts == 0)
      cells +=
          column->text({profile_, profile_.labels[label], profile_.frames[0], last_comms_}) + '\0';
  }
  known = label_texts_.intern(cells);
  if (known == label_examples_.size()) label_examples_.push_back(label);
  return known;
}

std::string Rows::text(u32 row, const Column& key) const {
  return key.text({profile_, profile_.labels[label_examples_[rows_[row].label]],
                   frames_.example(rows_[row].frame), last_comms_});
}

std::vector<Rows::SortKey> Rows::sort_keys() const {
  std::vector<SortKey> keys;
  bool has_label = false;
  bool has_frame = false;
  for (const Column* column : options_.order) {
    for (std::size_t member = 0; !column->is_key() && member < events_.size(); ++member) {
      keys.emplace_back(
          [this, column, member](u32 row) { return ~(values(row, member).*column->value); });
    }
    if (column->value == &RowValues::children)
      keys.emplace_back([this](u32 row) { return ~u64{rows_.value(row).depth}; });
    if (column->is_key() && column->frame_parts == 0 && !std::exchange(has_label, true)) {
      keys.emplace_back(
          [this, ranks = label_texts_.ranks()](u32 row) { return ranks[rows_[row].label]; });
    }
    if (column->frame_parts != 0 && !std::exchange(has_frame, true)) {
      for (auto& part : frames_.sort_keys())
        keys.emplace_back(
            [this, part = std::move(part)](u32 row) { return part(rows_[row].frame); });
    }
  }
  return keys;
}

std::vector<u32> Rows::sorted() const {
  // Sorting by one key, then each run of equals by the next, looks every key up only once.
  using Keyed = std::pair<u64, u32>;
  const auto keys = sort_keys();
  const std::function<void(std::span<Keyed>, std::size_t)> refine = [&](std::span<Keyed> part,
                                                                        std::size_t level) {
    for (auto& [key, row] : part) key = keys[level](row);
    if (!std::ranges::is_sorted(part)) std::ranges::sort(part);
    for (std::size_t first = 0, end = 1; level + 1 < keys.size() && first < part.size();
         first = end++) {
      while (end < part.size() && part[end].first == part[first].first) ++end;
      if (end - first > 1) refine(part.subspan(first, end - first), level + 1);
    }
  };
  const double least =
      options_.least_percent / 100 * static_cast<double>(profile_.totals[events_[0]].period);
  std::vector<Keyed> shown;
  shown.reserve(rows_.size());
  for (u32 row = 0; row < rows_.size(); ++row) {
    if (static_cast<double>(weight(row)) >= least) shown.emplace_back(0, row);
  }
  refine(shown, 0);
  const auto rows = std::views::values(shown);
  return {rows.begin(), rows.end()};
}

std::optional<u32> Rows::shared_cell(u32 row, const Column& key) const {
  if (key.frame_parts == 0) return rows_[row].label;
  return key.frame_parts == frame_part::kModule ? std::optional(rows_.value(row).module)
                                                : std::nullopt;
}
}  // namespace pipex::pipeline
