// The Gecko profile format, which Firefox Profiler upgrades from any version as it loads.
#include <fmt/compile.h>
#include <fmt/core.h>

#include "formats/text/escape.h"
#include "pipeline/core/backwards.h"
#include "pipeline/io/ordered_text.h"
#include "pipeline/profile/call_tree.h"
#include "pipeline/views/export/exporters.h"

namespace pipex::pipeline {
namespace {
struct TimelineThread {
  i32 pid = 0, tid = 0;
  StringId comm = 0;
  u64 samples = 0;
};

// Numbers some of a profile's stacks or frames from zero, for one thread at a time.
class LocalNumbers {
 public:
  explicit LocalNumbers(u32 size) : numbers_(size) {}

  bool has(u32 id) const { return numbers_[id] != 0; }
  u32 of(u32 id) {
    if (has(id)) return numbers_[id] - 1;
    ids_.push_back(id);
    numbers_[id] = static_cast<u32>(ids_.size());
    return numbers_[id] - 1;
  }
  const std::vector<u32>& ids() const { return ids_; }
  void clear() {
    for (const u32 id : ids_) numbers_[id] = 0;
    ids_.clear();
  }

 private:
  std::vector<u32> numbers_;  // Plus one.
  std::vector<u32> ids_;
};

// Writes threads in turn: the samples as they are given, then the tables that they refer to.
class ThreadExport {
 public:
  // With an `interval`, in nanoseconds, moments last, and each becomes as many samples as fill it.
  ThreadExport(const Profile& profile, u64 interval, WorkerPool& workers, Output& output)
      : profile_(profile),
        interval_(interval),
        workers_(workers),
        output_(output),
        stacks_(profile.stacks.size()),
        frames_(profile.frames.size()) {}

  void begin(const TimelineThread& thread) {
    output_.write(fmt::format(
        R"({{"name":{0},"processName":{0},"processType":"default","pid":{1},"tid":{2},"registerTime":0,"unregisterTime":null,)"
        R"("markers":{{"schema":{{"name":0,"startTime":1,"endTime":2,"phase":3,"category":4,"data":5}},"data":[]}},)"
        R"("samples":{{"schema":{{"stack":0,"time":1,"responsiveness":2}},"data":[)",
        formats::json_string(profile_.texts[thread.comm]), thread.pid, thread.tid));
    has_samples_ = false;
  }

  // Each moment has the profile's stack in place of its entry.
  void add(std::span<Timeline::Moment> moments) {
    constexpr std::size_t kSamplesAtOnce = 32 * 1024;
    constexpr u64 kMicrosecond = 1000;
    if (interval_ == 0) return add_samples(moments);
    std::vector<Timeline::Moment> samples;
    for (const Timeline::Moment& moment : moments) {
      next_time_ = std::max(next_time_, moment.time);
      for (unsampled_ += moment.microseconds * kMicrosecond; unsampled_ >= interval_;
           unsampled_ -= interval_) {
        samples.push_back({std::exchange(next_time_, next_time_ + interval_), moment.entry});
        if (samples.size() < kSamplesAtOnce) continue;
        add_samples(samples);
        samples.clear();
      }
    }
    add_samples(samples);
  }

  void add_samples(std::span<Timeline::Moment> moments) {
    constexpr std::size_t kSamplesInPart = 4096;
    for (Timeline::Moment& moment : moments)
      moment.entry = local_stack(static_cast<StackId>(moment.entry));
    const auto format = [&](std::size_t part, std::string& text) {
      const std::size_t first = part * kSamplesInPart;
      append_samples(moments.subspan(first, std::min(kSamplesInPart, moments.size() - first)),
                     text);
      if (part == 0 && !has_samples_) text.erase(0, 1);
    };
    write_in_order(workers_, (moments.size() + kSamplesInPart - 1) / kSamplesInPart, format,
                   output_);
    has_samples_ = has_samples_ || !moments.empty();
  }

  void finish() {
    constexpr std::size_t kLongestRow = 32;
    output_.write(R"(]},"stackTable":{"schema":{"prefix":0,"frame":1},"data":[)");
    for (std::size_t id = 0; id < stacks_.ids().size(); ++id) {
      const StackNode& node = profile_.stacks[stacks_.ids()[id]];
      char* at = output_.reserve(kLongestRow);
      if (id > 0) *at++ = ',';
      const u32 frame = frames_.of(node.frame);
      output_.commit(node.caller == 0 ? fmt::format_to(at, FMT_COMPILE("[null,{}]"), frame)
                                      : fmt::format_to(at, FMT_COMPILE("[{},{}]"),
                                                       stacks_.of(node.caller), frame));
    }
    const std::vector<FrameId>& frames = frames_.ids();
    output_.write(
        R"(]},"frameTable":{"schema":{"location":0,"relevantForJS":1,"innerWindowID":2,"implementation":3,"optimizations":4,"line":5,"column":6,"category":7,"subcategory":8},"data":[)");
    for (std::size_t id = 0; id < frames.size(); ++id) {
      output_.write(fmt::format("{}[{},false,0,null,null,null,null,{},0]", id > 0 ? "," : "", id,
                                formats::is_kernel(profile_.frames[frames[id]].mode) ? 1 : 0));
    }
    output_.write(R"(]},"stringTable":[)");
    for (std::size_t id = 0; id < frames.size(); ++id) {
      const ProfileFrame& frame = profile_.frames[frames[id]];
      output_.write((id > 0 ? "," : "") + formats::json_string(fmt::format(
                                              "{} (in {})", frame_name(profile_, frame),
                                              profile_.texts[profile_.module_of(frame).name])));
    }
    output_.write("]}");
    stacks_.clear();
    frames_.clear();
  }

 private:
  // A prefix must come before the stacks that extend it.
  u32 local_stack(StackId stack) {
    path_.clear();
    for (StackId at = stack; at != 0 && !stacks_.has(at); at = profile_.stacks[at].caller)
      path_.push_back(at);
    for (const StackId at : backwards(path_)) stacks_.of(at);
    return stacks_.of(stack);
  }

  // Each follows a comma. Times are in milliseconds.
  void append_samples(std::span<const Timeline::Moment> moments, std::string& text) const {
    constexpr std::size_t kLongestSample = 48;
    constexpr u64 kMillisecond = 1'000'000;
    text.resize(moments.size() * kLongestSample);
    char* at = text.data();
    for (const Timeline::Moment& moment : moments) {
      const u64 since_start = moment.time - profile_.first_time;
      at =
          fmt::format_to(at, FMT_COMPILE(",[{},{}"), u64{moment.entry}, since_start / kMillisecond);
      // A leading 1 keeps the fraction's zeros, and then gives way to the point.
      char* const point = at;
      at = fmt::format_to(at, FMT_COMPILE("{},0]"), kMillisecond + since_start % kMillisecond);
      *point = '.';
    }
    text.resize(static_cast<std::size_t>(at - text.data()));
  }

  const Profile& profile_;
  u64 interval_, unsampled_ = 0, next_time_ = 0;
  WorkerPool& workers_;
  Output& output_;
  LocalNumbers stacks_, frames_;
  std::vector<StackId> path_;
  bool has_samples_ = false;
};

// The profiler counts samples, so a wait needs many. Zero if no waits are weighed.
u64 interval_for_waits(const Profile& profile, const Weight& total) {
  constexpr u64 kMillisecond = 1'000'000, kMostSamples = 2'000'000;
  const bool is_weighed =
      profile.labels.size() > 0 && profile.labels[0].state != ThreadState::unknown;
  return is_weighed ? std::max(kMillisecond, total.period / kMostSamples) : 0;
}

void write_gecko_meta(const ExportInput& source, const Weight& total, std::size_t threads,
                      Output& output) {
  const Profile& profile = source.profile;
  const u64 span = total.samples > 0 ? profile.last_time - profile.first_time : 0;
  // The profiler takes each sample to stand for one interval.
  const u64 own_interval = interval_for_waits(profile, total);
  const u64 interval = own_interval != 0
                           ? own_interval
                           : (source.events.counts_nanoseconds() ? total.period : span * threads) /
                                 std::max<u64>(total.samples, 1);
  const u64 start = total.samples > 0 && profile.wall_clock_offset_ns != 0
                        ? profile.first_time + profile.wall_clock_offset_ns
                        : 0;
  output.write(fmt::format(
      R"({{"meta":{{"version":24,"product":{},"interval":{:.6f},"startTime":{},"shutdownTime":null,"processType":0,"stackwalk":1,"debug":0,"gcpoison":0,"asyncstack":1,"presymbolicated":true,"markerSchema":[],)"
      R"("categories":[{{"name":"User","color":"yellow","subcategories":["Other"]}},{{"name":"Kernel","color":"orange","subcategories":["Other"]}},{{"name":"Other","color":"grey","subcategories":["Other"]}}]}},)"
      R"("libs":[],"processes":[],"pausedRanges":[],"threads":[)",
      formats::json_string("perf " + source.events.name()),
      static_cast<double>(std::max<u64>(interval, 1000)) / 1e6, start / 1'000'000));
}
}  // namespace

void write_firefox(const ExportInput& source, Output& output) {
  struct Destination {
    u32 thread = 0;  // Plus one; zero for another event's entry.
    StackId stack = 0;
  };
  const Profile& profile = source.profile;
  std::vector<TimelineThread> threads;
  std::map<std::pair<i32, i32>, u32> thread_numbers;
  std::vector<Destination> destinations(profile.entries.size());
  Weight total;
  for (u32 id = 0; id < profile.entries.size(); ++id) {
    if (!source.events.has(profile, profile.entries[id])) continue;
    const Label& label = profile.labels[profile.entries[id].label];
    const auto [number, is_new] =
        thread_numbers.try_emplace({label.pid, label.tid}, threads.size());
    if (is_new) threads.push_back({label.pid, label.tid});
    destinations[id] = {number->second + 1, profile.entries[id].stack};
    threads[number->second].comm = label.comm;
    threads[number->second].samples += profile.entries.value(id).samples;
    total += profile.entries.value(id);
  }
  write_gecko_meta(source, total, threads.size(), output);

  // Each pass over the timeline streams one thread, and gathers as many of the next as fit.
  constexpr std::size_t kStreamedAtOnce = 32 * 1024;
  const u64 most_gathered =
      source.services.budget.share(shares::kTimelineInMemory) / sizeof(Timeline::Moment);
  ThreadExport writer(profile, interval_for_waits(profile, total), source.services.workers, output);
  for (std::size_t first = 0, end = 1; first < threads.size(); first = end++) {
    std::vector<std::vector<Timeline::Moment>> gathered(1);
    for (u64 count = 0; end < threads.size() && (count += threads[end].samples) <= most_gathered;
         ++end)
      gathered.emplace_back().reserve(threads[end].samples);
    const auto gather = [&](std::span<const Timeline::Moment> moments) {
      for (const Timeline::Moment& moment : moments) {
        const Destination to = destinations[moment.entry];
        if (to.thread > first && to.thread <= end)
          gathered[to.thread - 1 - first].push_back({moment.time, to.stack, moment.microseconds});
      }
      if (gathered[0].size() < kStreamedAtOnce) return;
      writer.add(gathered[0]);
      gathered[0].clear();
    };
    for (std::size_t number = first; number < end; ++number) {
      output.write(number > 0 ? ",\n" : "\n");
      writer.begin(threads[number]);
      if (number == first) source.timeline.for_each_block(gather);
      writer.add(gathered[number - first]);
      writer.finish();
    }
  }
  output.write("]}\n");
}
}  // namespace pipex::pipeline
