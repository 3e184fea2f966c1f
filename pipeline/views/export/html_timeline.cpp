#include "pipeline/views/export/html_timeline.h"

#include <fmt/compile.h>

#include "pipeline/core/waker.h"
#include "pipeline/tables/heaviest.h"

namespace pipex::pipeline {
namespace {

bool is_blocked(const Label& label) {
  return label.waker != 0 && is_wait(label.state) && label.state != ThreadState::preempted;
}

}  // namespace

PageTimeline::PageTimeline(const ExportInput& source, PageViews views, Page& page)
    : source_(source), profile_(source.profile), views_(std::move(views)), page_(page) {
  json_.begin_object();
  write_lanes();
  write_wakers();
  write_threads();
}

void PageTimeline::start() {
  // Both take room in proportion to the bins, so they run at once only if those are small.
  if (source_.timeline.bins.memory_use() > source_.services.budget.available() / 16) return;
  making_series_ = Task(source_.services.workers, [this] { write_series(); });
  finding_spikes_ = Task(source_.services.workers, [this] { find_spikes(); });
}

void PageTimeline::find_spikes() {
  spikes_.emplace(profile_, source_.timeline.bins, source_.events);
}

void PageTimeline::finish() {
  finding_spikes_.help();
  making_series_.finish();
  finding_spikes_.finish();
  if (!spikes_) {
    write_series();
    find_spikes();
  }
  write_spikes();
  page_.set_timeline(json_.end_object().take());
}

// Those that ran longest come first, since under --wall all threads weigh about the same.
void PageTimeline::write_lanes() {
  constexpr std::size_t kMostLanes = 256;
  std::map<i32, std::pair<u64, u64>> sums;
  std::map<i32, u32> heaviest_labels;
  for (u32 id = 0; id < profile_.labels.size(); ++id) {
    const Label& label = profile_.labels[id];
    if (period_of(id) == 0) continue;
    sums[label.tid].first += is_wait(label.state) ? 0 : period_of(id);
    sums[label.tid].second += period_of(id);
    u32& heaviest = heaviest_labels.try_emplace(label.tid, id).first->second;
    if (period_of(id) > period_of(heaviest)) heaviest = id;
  }
  json_.key("lanes").begin_array();
  for (const i32 tid : heaviest_keys(sums, kMostLanes)) {
    lanes_.emplace(tid, lanes_.size());
    json_.value(tid == 0 && profile_.shrink_step > 0
                    ? std::string(Profile::kPruned)
                    : fmt::format("{} {}",
                                  profile_.texts[profile_.labels[heaviest_labels[tid]].comm], tid));
  }
  if (sums.size() > kMostLanes) json_.value(counted(sums.size() - kMostLanes, "other"));
  json_.end_array();
}

void PageTimeline::write_wakers() {
  constexpr std::size_t kMostWakers = 1000;
  std::map<StringId, u64> sums;
  for (u32 id = 0; id < profile_.labels.size(); ++id) {
    const Label& label = profile_.labels[id];
    if (is_blocked(label) && period_of(id) > 0) sums[label.waker] += period_of(id);
  }
  json_.key("wakers").begin_array();
  for (const u32 name : {StackSeries::kNone, StackSeries::kSmall})
    json_.begin_object()
        .field("name", name)
        .field("comm", "")
        .key("stack")
        .list(std::array<u32, 0>())
        .end_object();
  u64 bytes = 0;
  for (const StringId text : heaviest_keys(sums, kMostWakers)) {
    if (bytes > Page::kWakerBytes) break;
    wakers_.emplace(text, wakers_.size() + 2);
    const Waker waker = Waker::decode(profile_.texts[text]);
    json_.begin_object().field("name", page_.number_of_function(waker.function, false, bytes));
    json_.field("comm", waker.comm).key("stack").begin_array();
    for (const std::string& name : waker.stack)
      json_.value(page_.number_of_function(name, false, bytes));
    json_.end_array().end_object();
    bytes += 40 + waker.comm.size() + 6 * waker.stack.size();
  }
  json_.end_array();
}

void PageTimeline::write_spikes() {
  json_.key("spikes").begin_array();
  for (const Spike& spike : spikes_->list) {
    json_.begin_object();
    json_.field("name", page_.find_function(spike.whole_name).value_or(StackSeries::kSmall));
    json_.field("start", spike.start_ns).field("end", spike.start_ns + spike.duration_ns);
    json_.end_object();
  }
  json_.end_array();
}

// Writes each thread as a list: its lane, then the views that include it.
void PageTimeline::write_threads() {
  std::map<std::pair<i32, StringId>, u32> of_tasks;
  std::map<std::vector<std::size_t>, u32> numbers;
  label_keys_.resize(profile_.labels.size());
  json_.key("threads").begin_array();
  for (u32 id = 0; id < label_keys_.size(); ++id) {
    const Label& label = profile_.labels[id];
    if (period_of(id) == 0) continue;
    const auto [task, is_new_task] = of_tasks.try_emplace({label.tid, label.comm});
    if (is_new_task) {
      std::vector<std::size_t> thread = views_.views_with(label);
      thread.insert(thread.begin(), lanes_.contains(label.tid) ? lanes_[label.tid] : lanes_.size());
      const auto [number, is_new] = numbers.try_emplace(thread, numbers.size());
      if (is_new) json_.list(thread);
      task->second = number->second;
    }
    const u32 waker = !is_blocked(label)              ? StackSeries::kNone
                      : wakers_.contains(label.waker) ? wakers_[label.waker]
                                                      : StackSeries::kSmall;
    label_keys_[id] = {0, 0, task->second, static_cast<u32>(label.state), waker};
  }
  json_.end_array();
}

void PageTimeline::write_series() {
  std::vector<std::optional<StackSeries::Key>> keys(profile_.entries.size());
  for (u32 id = 0; id < keys.size(); ++id) {
    if (period_of(profile_.entries[id].label) == 0) continue;
    StackSeries::Key& key = keys[id].emplace(label_keys_[profile_.entries[id].label]);
    std::tie(key.frame, key.leaf) = views_.placement.nodes[views_.entry_nodes[id]];
  }
  const StackSeries all(source_.timeline.bins, keys, views_.placement.frames, Page::kTimelineBytes);
  json_.field("binLength", all.bin_ns).field("firstBin", all.first_bin);
  json_.field("binCount", all.bin_count).field("worth", all.unit);
  json_.field("samplesPerUnit", static_cast<double>(all.unit) *
                                    static_cast<double>(views_.whole.samples) /
                                    static_cast<double>(views_.whole.period));
  json_.key("series").begin_array();
  for (const auto& [key, weights] : all.series) {
    if (weights.empty()) continue;
    std::string text = fmt::format(FMT_COMPILE("[{},{},{},{},{}"), key.frame, key.leaf, key.thread,
                                   key.state, key.waker);
    for (const i64 weight : weights) (text += ',') += fmt::format_int(weight).c_str();
    json_.value(formats::RawJson{text += ']'});
  }
  json_.end_array();
}

}  // namespace pipex::pipeline
