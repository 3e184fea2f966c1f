#include "pipeline/report/rows.h"

namespace pipex::pipeline {
namespace {
u32 frame_parts_of(const std::vector<const Column*>& columns) {
  u32 parts = 0;
  for (const Column* column : columns) parts |= column->frame_parts;
  return parts;
}
}  // namespace

Rows::Rows(const Profile& profile, const ReportOptions& options, std::vector<u32> events, std::size_t most_rows)
    : profile_(profile), options_(options), events_(std::move(events)), most_rows_(most_rows), frames_(profile, frame_parts_of(options.order)), label_classes_(profile.labels.size()), label_examples_(1) {
  for (u32 id = 0; id < profile.labels.size(); ++id) last_comms_[profile.labels[id].tid] = profile.labels[id].comm;
  for (u32 id = 0; id < profile.entries.size(); ++id) {
    const auto member = std::ranges::find(events_, profile.labels[profile.entries[id].label].event);
    if (member != events_.end()) add(profile.entries[id], profile.entries.value(id), static_cast<std::size_t>(member - events_.begin()));
  }
}

void Rows::add(const ProfileEntry& entry, const Weight& weight, std::size_t member) {
  u32 depth = 0;
  for_each_row(entry, [&](u32 row, StackId node) {
    values_.resize(rows_.size() * events_.size());
    RowValues& values = values_[row * events_.size() + member];
    values.children += weight.period;
    if (node != 0) {
      // Among equals, perf puts callers before their callees.
      rows_.value(row).depth = std::max(rows_.value(row).depth, static_cast<u32>(path_.size()) - depth++);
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
    if (column->is_key() && column->frame_parts == 0) cells += column->text({profile_, profile_.labels[label], profile_.frames[0], last_comms_}) + '\0';
  }
  known = label_texts_.intern(cells);
  if (known == label_examples_.size()) label_examples_.push_back(label);
  return known;
}

std::string Rows::text(u32 row, const Column& key) const {
  return key.text({profile_, profile_.labels[label_examples_[rows_[row].label]], frames_.example(rows_[row].frame), last_comms_});
}

bool Rows::comes_before(u32 left, u32 right) const {
  const Key first = rows_[left];
  const Key second = rows_[right];
  for (const Column* column : options_.order) {
    for (std::size_t member = 0; !column->is_key() && member < events_.size(); ++member) {
      const u64 ours = values(left, member).*column->value;
      const u64 theirs = values(right, member).*column->value;
      if (ours != theirs) return ours > theirs;
    }
    if (column->value == &RowValues::children && rows_.value(left).depth != rows_.value(right).depth) return rows_.value(left).depth > rows_.value(right).depth;
    if (!column->is_key()) continue;
    if (column->frame_parts == 0 && first.label != second.label) return label_texts_[first.label] < label_texts_[second.label];
    if (column->frame_parts != 0 && first.frame != second.frame) return frames_.compare(first.frame, second.frame) < 0;
  }
  return false;
}

std::vector<u32> Rows::sorted() {
  const double least = options_.least_percent / 100 * static_cast<double>(profile_.totals[events_[0]].period);
  std::vector<u32> shown;
  for (u32 row = 0; row < rows_.size(); ++row) {
    if (static_cast<double>(weight(row)) >= least) shown.push_back(row);
  }
  std::ranges::stable_sort(shown, [this](u32 left, u32 right) { return comes_before(left, right); });
  return shown;
}
}  // namespace pipex::pipeline
