#include "pipeline/tables/live_table.h"

#include <algorithm>

#include "pipeline/profile/call_tree.h"
#include "pipeline/tables/heaviest.h"

namespace pipex::pipeline {

LiveTable::LiveTable(const Profile& interval, const EventChoice& events, const LiveTable& before,
                     double fading)
    : event(events.name()),
      counts_nanoseconds(events.counts_nanoseconds()),
      lost_samples(interval.quality.lost_samples) {
  carry_over(before, fading);
  seconds += static_cast<double>(interval.window.length()) / kSecond;
  std::vector<u32> numbers(interval.frames.size());
  for (FrameId id = 1; id < numbers.size(); ++id) {
    const ProfileFrame frame = interval.frames[id];
    numbers[id] = functions.intern({texts.intern(frame_name(interval, frame)),
                                    texts.intern(interval.texts[interval.module_of(frame).name])});
  }
  // In a recursive stack, a function counts once, with its outermost caller.
  FunctionTotals<double> totals;
  std::vector<u32> path;
  for (u32 id = 0; id < interval.entries.size(); ++id) {
    const ProfileEntry entry = without_kernel_frames_of_wait(interval, interval.entries[id]);
    if (!events.has(interval, entry)) continue;
    const auto period = static_cast<double>(interval.entries.value(id).period);
    weight += period;
    samples += static_cast<double>(interval.entries.value(id).samples);
    path.clear();
    for (const FrameId frame : interval.frames_of(entry.stack)) path.push_back(numbers[frame]);
    if (path.empty()) path.push_back(numbers[entry.leaf]);
    totals.begin_stack(period);
    for (std::size_t depth = path.size(); depth-- > 0;) {
      if (totals.add(path[depth]) && depth + 1 < path.size())
        calls.value(calls.intern({path[depth], path[depth + 1]})) += period;
    }
    totals.add_leaf(path[0]);
  }
  for (u32 id = 0; id < totals.size(); ++id) {
    functions.value(id).self += totals[id].self;
    functions.value(id).total += totals[id].total;
  }
}

// Drops functions and calls whose weight has decayed too far to show, which bounds the table size.
void LiveTable::carry_over(const LiveTable& before, double fading) {
  constexpr double kLeastKeptShare = 0.00005, kLeastSamples = 0.01;
  constexpr std::size_t kMostFunctions = 4000, kMostCalls = 16000;
  if (before.samples * fading < kLeastSamples) return;
  weight = before.weight * fading;
  samples = before.samples * fading;
  seconds = before.seconds * fading;
  const auto total_of = [&before](u32 id) { return before.functions.value(id).total; };
  std::vector<std::optional<u32>> numbers(before.functions.size());
  for (const u32 id : heaviest_numbers(before.functions.size(), kMostFunctions, total_of)) {
    const auto [self, total] = before.functions.value(id);
    if (total < kLeastKeptShare * before.weight) break;
    const Function& function = before.functions[id];
    numbers[id] = functions.intern(
        {texts.intern(before.texts[function.name]), texts.intern(before.texts[function.module])},
        {self * fading, total * fading});
  }
  for (u32 id = 0; id < before.calls.size() && calls.size() < kMostCalls; ++id) {
    const auto [callee, caller] = before.calls[id];
    if (numbers[callee] && numbers[caller] &&
        before.calls.value(id) >= kLeastKeptShare * before.weight)
      calls.intern({*numbers[callee], *numbers[caller]}, before.calls.value(id) * fading);
  }
}

std::vector<u32> LiveTable::ranked_functions(bool children) const {
  std::vector<u32> order;
  const auto weight_of = [&](u32 id) {
    return children ? functions.value(id).total : functions.value(id).self;
  };
  for (u32 id = 0; id < functions.size(); ++id) {
    if (weight_of(id) > 0) order.push_back(id);
  }
  std::ranges::sort(order, {}, [&](u32 id) {
    return std::tuple(-weight_of(id), functions.value(id).self, texts[functions[id].name], id);
  });
  return order;
}

}  // namespace pipex::pipeline
