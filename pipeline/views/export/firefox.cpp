// The Gecko profile format, which Firefox Profiler upgrades from any version as it loads.
#include <fmt/core.h>

#include <ranges>

#include "formats/text/escape.h"
#include "pipeline/profile/call_tree.h"
#include "pipeline/views/export/formats.h"

namespace pipex::pipeline {
namespace {
struct TimelineThread {
  i32 pid = 0, tid = 0;
  StringId comm = 0;
  u64 samples = 0;
};

// Writes one thread: its samples as they are given, then the tables that they refer to.
class ThreadExport {
 public:
  ThreadExport(const Profile& profile, const TimelineThread& thread, Output& output)
      : profile_(profile), output_(output) {
    output.write(fmt::format(
        R"({{"name":{0},"processName":{0},"processType":"default","pid":{1},"tid":{2},"registerTime":0,"unregisterTime":null,)"
        R"("markers":{{"schema":{{"name":0,"startTime":1,"endTime":2,"phase":3,"category":4,"data":5}},"data":[]}},)"
        R"("samples":{{"schema":{{"stack":0,"time":1,"responsiveness":2}},"data":[)",
        formats::json_string(profile.texts[thread.comm]), thread.pid, thread.tid));
  }

  void add(const Timeline::Moment& moment) {
    const u32 stack = local_stack(profile_.entries[static_cast<u32>(moment.entry)].stack);
    const u64 since_start = moment.time - profile_.first_time;
    output_.write(fmt::format("{}[{},{}.{:06},0]", std::exchange(has_samples_, true) ? "," : "",
                              stack, since_start / 1'000'000, since_start % 1'000'000));
  }

  void finish() {
    output_.write(R"(]},"stackTable":{"schema":{"prefix":0,"frame":1},"data":[)");
    for (u32 id = 0; id < stacks_.size(); ++id) {
      const StackNode& node = profile_.stacks[stacks_[id]];
      output_.write(
          fmt::format("{}[{},{}]", id > 0 ? "," : "",
                      node.caller == 0 ? "null" : std::to_string(stacks_.intern(node.caller)),
                      frames_.intern(node.frame)));
    }
    output_.write(
        R"(]},"frameTable":{"schema":{"location":0,"relevantForJS":1,"innerWindowID":2,"implementation":3,"optimizations":4,"line":5,"column":6,"category":7,"subcategory":8},"data":[)");
    for (u32 id = 0; id < frames_.size(); ++id) {
      output_.write(fmt::format("{}[{},false,0,null,null,null,null,{},0]", id > 0 ? "," : "", id,
                                formats::is_kernel(profile_.frames[frames_[id]].mode) ? 1 : 0));
    }
    output_.write(R"(]},"stringTable":[)");
    for (u32 id = 0; id < frames_.size(); ++id) {
      const ProfileFrame& frame = profile_.frames[frames_[id]];
      output_.write((id > 0 ? "," : "") + formats::json_string(fmt::format(
                                              "{} (in {})", frame_name(profile_, frame),
                                              profile_.texts[profile_.module_of(frame).name])));
    }
    output_.write("]}");
  }

 private:
  // A prefix must come before the stacks that extend it.
  u32 local_stack(StackId stack) {
    path_.clear();
    for (StackId at = stack; at != 0 && !stacks_.contains(at); at = profile_.stacks[at].caller)
      path_.push_back(at);
    for (const StackId at : std::views::reverse(path_)) stacks_.intern(at);
    return stacks_.intern(stack);
  }

  const Profile& profile_;
  Output& output_;
  InternTable<u32> stacks_, frames_;
  std::vector<StackId> path_;
  bool has_samples_ = false;
};

void write_gecko_meta(const ExportSource& source, const Weight& total, std::size_t threads,
                      Output& output) {
  const Profile& profile = source.profile;
  const u64 span = total.samples > 0 ? profile.last_time - profile.first_time : 0;
  // The profiler takes each sample to stand for one interval.
  const u64 interval = (source.events.counts_nanoseconds() ? total.period : span * threads) /
                       std::max<u64>(total.samples, 1);
  const u64 start = total.samples > 0 && source.wall_clock_offset_ns != 0
                        ? profile.first_time + source.wall_clock_offset_ns
                        : 0;
  output.write(fmt::format(
      R"({{"meta":{{"version":24,"product":{},"interval":{:.6f},"startTime":{},"shutdownTime":null,"processType":0,"stackwalk":1,"debug":0,"gcpoison":0,"asyncstack":1,"presymbolicated":true,"markerSchema":[],)"
      R"("categories":[{{"name":"User","color":"yellow","subcategories":["Other"]}},{{"name":"Kernel","color":"orange","subcategories":["Other"]}},{{"name":"Other","color":"grey","subcategories":["Other"]}}]}},)"
      R"("libs":[],"processes":[],"pausedRanges":[],"threads":[)",
      formats::json_string("perf " + source.events.name()),
      static_cast<double>(std::max<u64>(interval, 1000)) / 1e6, start / 1'000'000));
}
}  // namespace

void write_firefox(const ExportSource& source, Output& output) {
  constexpr u32 kLeftOut = ~u32{0};
  const Profile& profile = source.profile;
  std::vector<TimelineThread> threads;
  std::map<std::pair<i32, i32>, u32> thread_numbers;
  std::vector<u32> thread_of_entry(profile.entries.size(), kLeftOut);
  Weight total;
  for (u32 id = 0; id < profile.entries.size(); ++id) {
    if (!source.events.has(profile, profile.entries[id])) continue;
    const Label& label = profile.labels[profile.entries[id].label];
    const auto [number, is_new] =
        thread_numbers.try_emplace({label.pid, label.tid}, threads.size());
    if (is_new) threads.push_back({label.pid, label.tid});
    thread_of_entry[id] = number->second;
    threads[number->second].comm = label.comm;
    threads[number->second].samples += profile.entries.value(id).samples;
    total += profile.entries.value(id);
  }
  write_gecko_meta(source, total, threads.size(), output);

  // Each pass over the timeline streams one thread, and gathers as many of the next as fit.
  const u64 most_gathered = source.session.budget.usable() / 8 / sizeof(Timeline::Moment);
  for (std::size_t first = 0, end = 1; first < threads.size(); first = end++) {
    std::vector<std::vector<Timeline::Moment>> gathered(1);
    for (u64 count = 0; end < threads.size() && (count += threads[end].samples) <= most_gathered;
         ++end)
      gathered.emplace_back().reserve(threads[end].samples);
    for (std::size_t number = first; number < end; ++number) {
      output.write(number > 0 ? ",\n" : "\n");
      ThreadExport thread(profile, threads[number], output);
      if (number == first) {
        source.timeline.for_each([&](const Timeline::Moment& moment) {
          const std::size_t owner = thread_of_entry[moment.entry];
          if (owner == first) thread.add(moment);
          if (owner > first && owner < end) gathered[owner - first].push_back(moment);
        });
      }
      for (const auto& moment : gathered[number - first]) thread.add(moment);
      thread.finish();
    }
  }
  output.write("]}\n");
}
}  // namespace pipex::pipeline
