#include "pipeline/store/window_sums.h"

#include <fmt/core.h>

#include "pipeline/profile/files/pprof_events.h"

namespace pipex::pipeline {
namespace {

// Window statistics. The query appends them to each window as pseudo-stacks, so that statistics and
// sums cover the same windows even while more are inserted. Each packs two numbers.
enum WindowFigure : u8 { kCountAndLength, kLostAndKept, kCutAndThrottled, kDamagedAndPeriod };

bool is_label_of_stack(std::string_view key) {
  return key == pprof_label::kComm || key == pprof_label::kState;
}

std::string condition_of(const WindowFilter& filter) {
  constexpr u64 kLastSecond = 0xffffffff;
  std::string condition =
      fmt::format("start >= toDateTime({})", std::min(filter.since.value_or(0), kLastSecond));
  if (filter.until)
    condition += fmt::format(" AND start < toDateTime({})", std::min(*filter.until, kLastSecond));
  for (const auto& [key, values] : filter.labels) {
    if (is_label_of_stack(key)) continue;
    condition += fmt::format(" AND (has(sample_keys, {})", sql_text(key));
    for (const std::string& value : values)
      condition += fmt::format(" OR has(labels, {})", sql_text(fmt::format("{}={}", key, value)));
    condition += ')';
  }
  return condition;
}

}  // namespace

WindowSums::WindowSums(StoreConnection& connection, const WindowFilter& filter,
                       const WantsKey& wants_key, MemoryBudget& budget)
    : connection_(connection), budget_(budget) {
  const std::vector<LabelSet> sets = list_label_sets(filter);
  choose_events(sets, filter.event);
  std::map<std::vector<SampleLabel>, u32> numbers;
  for (u32 event = 0; event < events.size(); ++event) {
    std::map<u64, u32> group_numbers;
    u64 windows = 0;
    for (const LabelSet& set : sets) {
      if (set.event != events[event].name || set.unit != schema::unit_of(events[event])) continue;
      std::vector<SampleLabel> labels;
      for (const std::string& label : set.labels) {
        const std::string key = label.substr(0, label.find('='));
        if (wants_key(key) || sample_keys.contains(key))
          labels.push_back({key, label.substr(std::min(label.size(), key.size() + 1))});
      }
      const auto [number, is_new] = numbers.try_emplace(labels, numbers.size());
      if (is_new) groups.push_back(labels);
      group_numbers[set.id] = number->second;
      windows += set.windows;
    }
    const u64 first = file_.size() / sizeof(Sum);
    sum(event, condition_of(filter), group_numbers);
    check_sections(event, first, windows);
  }
}

// They come as one row, so that a reply that is cut short cannot seem whole.
std::vector<WindowSums::LabelSet> WindowSums::list_label_sets(const WindowFilter& filter) {
  constexpr u64 kBytesPerSet = 1000;
  const u64 most = budget_.quota(quotas::kLabelSets) / kBytesPerSet;
  std::vector<LabelSet> sets;
  bool has_reply = false;
  connection_.select_rows(
      fmt::format("SELECT groupArray((event, unit, label_set, n, l, k, c, a, b)), toUInt8(sum(p) > "
                  "1.8e19) FROM ("
                  "SELECT event, unit, label_set, count() AS n, any(labels) AS l, "
                  "groupUniqArrayArray(sample_keys) AS k, "
                  "min(has_counts) AS c, toUInt64(min(start)) AS a, "
                  "max(toUInt64(start) + intDiv(length_ns + 999999999, 1000000000)) AS b, "
                  "sum(toFloat64(period)) AS p "
                  "FROM {} FINAL WHERE {} GROUP BY event, unit, label_set ORDER BY event, unit, l "
                  "LIMIT {})",
                  connection_.table(schema::kWindows), condition_of(filter), most + 1),
      [&](formats::RowReader& row) {
        std::set<std::string> keys;
        for (u64 left = row.read_size(); left > 0; --left) {
          LabelSet& set = sets.emplace_back();
          std::vector<std::string> own_keys;
          u64 first = 0;
          u64 last = 0;
          row.read(set.event, set.unit, set.id, set.windows, set.labels, own_keys, set.has_counts,
                   first, last);
          keys.insert(own_keys.begin(), own_keys.end());
          first_second = std::min(first_second, first);
          last_second = std::max(last_second, last);
        }
        for (const auto& [key, values] : filter.labels) {
          if (keys.contains(key) || is_label_of_stack(key)) sample_keys.insert(key);
        }
        u8 is_too_heavy = 0;
        row.read(is_too_heavy);
        if (is_too_heavy != 0)
          connection_.fail(
              "the weights add up to more than 64 bits can hold; select fewer windows");
        has_reply = true;
      });
  if (!has_reply) connection_.fail("the server's reply is incomplete");
  if (sets.size() > most)
    connection_.fail("the windows' distinct labels do not fit " +
                     budget_.advice(quotas::kLabelSets, 4 * most * kBytesPerSet));
  if (sets.empty()) connection_.fail("no window has those labels and times");
  return sets;
}

void WindowSums::choose_events(std::span<const LabelSet> sets, const std::string& wanted) {
  const bool has_wanted = contains(sets, wanted, &LabelSet::event);
  std::map<std::pair<std::string, std::string>, std::pair<u64, bool>> sums;
  for (const LabelSet& set : sets) {
    if (has_wanted && set.event != wanted) continue;
    auto& [windows, lacks_counts] = sums[{set.event, set.unit}];
    windows += set.windows;
    lacks_counts = lacks_counts || set.has_counts == 0;
  }
  std::multimap<u64, ProfileEvent, std::greater<>> by_windows;
  for (const auto& [key, sum] : sums) {
    const bool is_time = key.second == schema::kTimeUnit;
    by_windows.emplace(sum.first, ProfileEvent{.name = key.first,
                                               .counts_nanoseconds = is_time,
                                               .unit = is_time ? "" : key.second,
                                               .has_counts = !sum.second});
  }
  for (const auto& [windows, event] : by_windows)
    events.emplace_back(event).leader = static_cast<u32>(events.size() - 1);
}

// PREWHERE selects before the arrays are unfolded. Labels that have arrived since they were listed
// have no group, and are left out.
void WindowSums::sum(u32 event, const std::string& condition,
                     const std::map<u64, u32>& group_numbers) {
  std::vector<u64> sets;
  std::vector<u64> numbers;
  for (const auto& [set, number] : group_numbers) {
    sets.push_back(set);
    numbers.push_back(number);
  }
  const bool is_one_group = std::ranges::count(numbers, numbers[0]) == std::ssize(numbers);
  const std::string group = is_one_group ? std::to_string(numbers[0])
                                         : fmt::format("transform(label_set, {}, {}, toUInt64(0))",
                                                       sql_array(sets), sql_array(numbers));
  connection_.select(
      fmt::format("SELECT toUInt64({0}) AS g, k, sum(n), sum(p) FROM {1} FINAL ARRAY JOIN "
                  "arrayConcat({7}, range(toUInt64(4))) AS k, "
                  "arrayConcat(samples, [1, lost_samples, cut_stacks, is_damaged]) AS n, "
                  "arrayConcat(periods, [length_ns, kept_samples, was_throttled, period]) AS p "
                  "PREWHERE {2} AND event = {3} AND unit = {4} AND has({5}, label_set) GROUP BY "
                  "{6} ORDER BY {6}",
                  group, connection_.table(schema::kWindows), condition,
                  sql_text(events[event].name), sql_text(schema::unit_of(events[event])),
                  sql_array(sets), is_one_group ? "k" : "g, k", schema::kStackIds),
      [this](Bytes piece) { file_.append(piece); });
}

std::vector<WindowSums::Sum> WindowSums::read(u64 first, std::size_t most) const {
  std::vector<Sum> sums(std::min<u64>(most, file_.size() / sizeof(Sum) - first));
  const MutableBytes bytes = std::as_writable_bytes(std::span(sums));
  file_.read(first * sizeof(Sum), bytes);
  formats::RowReader rows(bytes);
  for (Sum& sum : sums) rows.read(sum.group, sum.stack, sum.samples, sum.period);
  return sums;
}

void WindowSums::check_sections(u32 event, u64 first, u64 least_windows) {
  constexpr std::size_t kSumsAtOnce = 8192;
  u64 windows = 0;
  u64 missing_period = 0;
  bool is_sound = file_.size() % sizeof(Sum) == 0;
  for (u64 place = first; is_sound && place < file_.size() / sizeof(Sum);) {
    for (const Sum& sum : read(place, kSumsAtOnce)) {
      if (sum.stack == kCountAndLength)
        sections.push_back({event, static_cast<u32>(sum.group), place, place, sum.period});
      is_sound = is_sound && sum.group < groups.size() && !sections.empty() &&
                 sections.back().end == place && sections.back().group == sum.group &&
                 sections.back().event == event;
      if (!is_sound) break;
      Quality& quality = sections.back().quality;
      sections.back().end = ++place;
      if (sum.stack == kCountAndLength) windows += sum.samples;
      if (sum.stack == kLostAndKept)
        std::tie(quality.lost_samples, quality.kept_samples) = std::tie(sum.samples, sum.period);
      if (sum.stack == kCutAndThrottled)
        quality += {.cut_stacks = sum.samples, .was_throttled = sum.period > 0};
      if (sum.stack == kDamagedAndPeriod) {
        quality.is_damaged = sum.samples > 0;
        missing_period += sum.period;
      }
      if (sum.stack >= schema::kFirstId) missing_period -= sum.period;
    }
  }
  const bool has_all_figures =
      !sections.empty() && sections.back().end - sections.back().first >= kFigures;
  if (!is_sound || !has_all_figures || missing_period != 0 || windows < least_windows)
    connection_.fail("the server's reply is incomplete");
}

}  // namespace pipex::pipeline
