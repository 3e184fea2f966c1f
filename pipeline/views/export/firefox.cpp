// The Gecko profile format, which Firefox Profiler upgrades from any version as it loads.
#include <fmt/compile.h>
#include <fmt/core.h>

#include <memory_resource>

#include "formats/perf/attr.h"
#include "formats/text/json_writer.h"
#include "pipeline/core/zeroed_array.h"
#include "pipeline/io/in_order.h"
#include "pipeline/io/ordered_text.h"
#include "pipeline/io/temporary_file.h"
#include "pipeline/views/export/exporters.h"
#include "pipeline/views/export/gecko_tables.h"

namespace pipex::pipeline {
namespace {
// Some bytes of the temporary file that holds the earlier parts.
struct StoredText {
  u64 offset = 0, size = 0;
};

struct TimelineThread {
  i32 pid = 0, tid = 0;
  std::string comm = {};
  u64 samples = 0;
  // What earlier parts gave it.
  GeckoTables::Sizes sizes = {};
  std::vector<std::array<StoredText, 3>> tables = {};
};

// Firefox Profiler counts samples and has no weights. So a heavy timeline sample ("moment") becomes
// several output samples, and several light ones become one.
struct Resampling {
  u64 weight = 0;    // Of one sample. With zero, each moment becomes one.
  u64 unit = 1;      // The weight of a moment whose amount is one.
  u64 interval = 0;  // The nanoseconds between the samples of one moment.
  u64 most_samples = ~u64{0};
};

Resampling resampling_for(const ProfileEvent& event, const Weight& total, bool has_waits) {
  constexpr u64 kMostSamples = 2'000'000;
  const u64 interval = std::max(kMillisecond, total.period / kMostSamples);
  if (has_waits) return {.weight = interval, .unit = kMicrosecond, .interval = interval};
  // The samples of a clock or of cycles are evenly spread over the running time already.
  const u64 mean = total.period / std::max<u64>(total.samples, 1);
  if (event.counts_nanoseconds || formats::names_cycles(event.name) || mean > Timeline::kMostAmount)
    return {};
  // Only a total that has overflowed could give more.
  return {.weight = mean, .most_samples = 2 * total.samples};
}

// Writes the samples of threads in turn, as they are given.
class SampleWriter {
 public:
  SampleWriter(u64 first_time, const Resampling& resampling, OrderedText& parts)
      : first_time_(first_time), resampling_(resampling), parts_(parts) {}

  // Leftover event counts carry over to the next thread, or small threads would get no samples.
  void begin_thread() {
    has_samples_ = false;
    next_time_ = 0;
    if (resampling_.interval != 0) unsampled_ = 0;
  }

  // Each moment has the row of its stack in place of its entry.
  void add(std::span<Timeline::Moment> moments) {
    constexpr std::size_t kSamplesAtOnce = 32 * 1024;
    const auto [weight, unit, interval, most_samples] = resampling_;
    if (weight == 0) return add_samples(moments);
    std::vector<Timeline::Moment> samples;
    for (const Timeline::Moment& moment : moments) {
      next_time_ = std::max(next_time_, moment.time);
      unsampled_ += moment.amount * unit;
      for (; unsampled_ >= weight && made_ < most_samples; unsampled_ -= weight, ++made_) {
        samples.push_back({std::exchange(next_time_, next_time_ + interval), moment.entry});
        if (samples.size() < kSamplesAtOnce) continue;
        add_samples(samples);
        samples.clear();
      }
    }
    add_samples(samples);
  }

  void add_samples(std::span<Timeline::Moment> moments) {
    constexpr std::size_t kSamplesInPart = 4096, kLongestSample = 40;
    const auto write_part = [&](std::size_t part, TextSink& text) {
      const std::size_t first = part * kSamplesInPart;
      const std::size_t end = std::min(first + kSamplesInPart, moments.size());
      char* next = text.reserve((end - first) * kLongestSample);
      for (std::size_t at = first; at < end; ++at) {
        if (at > 0 || has_samples_) *next++ = ',';
        next = write_sample(moments[at], next);
      }
      text.commit(next);
    };
    parts_.write((moments.size() + kSamplesInPart - 1) / kSamplesInPart, write_part);
    has_samples_ = has_samples_ || !moments.empty();
  }

 private:
  // Times are in milliseconds.
  char* write_sample(const Timeline::Moment& moment, char* text) const {
    const u64 since_start = moment.time - first_time_;
    char* const point = fmt::format_to(text, FMT_COMPILE("[{},{}"), static_cast<u32>(moment.entry),
                                       since_start / kMillisecond);
    // Print a leading 1 to keep the fraction's leading zeros, then overwrite it with the point.
    text = fmt::format_to(point, FMT_COMPILE("{},0]"),
                          static_cast<u32>(kMillisecond + since_start % kMillisecond));
    *point = '.';
    return text;
  }

  u64 first_time_, unsampled_ = 0, next_time_ = 0, made_ = 0;
  Resampling resampling_;
  OrderedText& parts_;
  bool has_samples_ = false;
};

// Page faults cost more than filling the pages, so use huge pages and fault them in on all workers.
ZeroedBytes faulted_in(std::size_t size, WorkerPool& workers) {
  ZeroedBytes bytes(size);
  run_in_parallel(workers, size / kHugePageSize, [&bytes](std::size_t page) {
    static_cast<volatile char*>(bytes.data())[page * kHugePageSize] = 0;
  });
  return bytes;
}

// Begins a table with these columns, up to its first row.
void begin_gecko_table(formats::JsonWriter& json, std::string_view name,
                       std::initializer_list<const char*> columns) {
  json.key(name).begin_object().key("schema").begin_object();
  for (int index = 0; const char* column : columns) json.field(column, index++);
  json.end_object().key("data").begin_array();
}

void begin_gecko_thread(formats::JsonWriter& json, const TimelineThread& thread) {
  json.break_line().begin_object().field("name", thread.comm).field("processName", thread.comm);
  json.field("processType", "default").field("pid", thread.pid).field("tid", thread.tid);
  json.field("registerTime", 0).field("unregisterTime", nullptr);
  begin_gecko_table(json, "markers", {"name", "startTime", "endTime", "phase", "category", "data"});
  begin_gecko_table(json.end_array().end_object(), "samples", {"stack", "time", "responsiveness"});
}

void write_gecko_meta(const ExportInput& source, const Weight& total, std::size_t threads,
                      u64 own_interval, formats::JsonWriter& json) {
  const Profile& profile = source.profile;
  const u64 span = total.samples > 0 ? profile.times.length() : 0;
  // The profiler takes each sample to stand for one interval.
  const u64 interval = own_interval != 0
                           ? own_interval
                           : (source.events.counts_nanoseconds() ? total.period : span * threads) /
                                 std::max<u64>(total.samples, 1);
  const u64 start = total.samples > 0 && profile.wall_clock_offset_ns != 0
                        ? profile.times.first + profile.wall_clock_offset_ns
                        : 0;
  const double milliseconds = static_cast<double>(std::max<u64>(interval, 1000)) / 1e6;
  json.key("meta")
      .begin_object()
      .field("version", 24)
      .field("product", "perf " + source.events.name());
  json.field("interval", formats::RawJson{fmt::format("{:.6f}", milliseconds)});
  json.field("startTime", start / 1'000'000).field("shutdownTime", nullptr).field("processType", 0);
  json.field("stackwalk", 1).field("debug", 0).field("gcpoison", 0).field("asyncstack", 1);
  json.field("presymbolicated", true).key("markerSchema").begin_array().end_array();
  json.key("categories").begin_array();
  for (const auto& [name, color] :
       {std::pair("User", "yellow"), {"Kernel", "orange"}, {"Other", "grey"}}) {
    json.begin_object().field("name", name).field("color", color);
    json.key("subcategories").list(std::array{"Other"}).end_object();
  }
  json.end_array().end_object();
}

class FirefoxWriter final : public ExportWriter {
 public:
  explicit FirefoxWriter(Output& output) : output_(output) {}

  // A thread's samples and tables are each in one piece, so a part waits in a temporary file.
  void add(const ExportInput& part) override {
    std::vector<Destination> destinations = place_entries(part);
    std::map<u32, std::vector<u32>> entries_of_threads;
    for (u32 id = 0; id < destinations.size(); ++id) {
      if (destinations[id].thread != 0) entries_of_threads[destinations[id].thread].push_back(id);
    }
    GeckoTables tables(part.profile);
    for (const auto& [number, entries] : entries_of_threads) {
      TimelineThread& thread = threads_[number - 1];
      tables.begin(thread.sizes);
      for (const u32 id : entries) destinations[id].stack = tables.row_of(destinations[id].stack);
      auto& stored = thread.tables.emplace_back();
      for (const GeckoTables::Table table : GeckoTables::kTables) {
        const u64 offset = stored_.size();
        tables.write(table, 0, tables.row_count(table),
                     [this](std::string_view text) { stored_.append(formats::as_bytes(text)); });
        stored[table] = {offset, stored_.size() - offset};
      }
      thread.sizes = tables.sizes();
    }
    stored_destinations_[part.profile.handed_over_entries] = {stored_.size(), destinations.size()};
    stored_.append(std::as_bytes(std::span(destinations)));
  }

  void finish(const ExportInput& source) override {
    destinations_ = place_entries(source);
    const Resampling resampling = resampling_for(source.events.event(), total_, has_waits_);
    write_gecko_meta(source, total_, threads_.size(), resampling.interval, json_.begin_object());
    for (const char* name : {"libs", "processes", "pausedRanges"})
      json_.key(name).begin_array().end_array();
    json_.key("threads").begin_array();
    OrderedText parts(source.services.workers, source.services.budget, output_);
    SampleWriter samples(source.profile.times.first, resampling, parts);
    GeckoTables tables(source.profile);
    const u64 most_gathered =
        source.services.budget.quota(quotas::kTimelineInMemory) / sizeof(Timeline::Moment);
    for (std::size_t first = 0, end = 1; first < threads_.size(); first = end++) {
      for (u64 count = 0;
           end < threads_.size() && (count += threads_[end].samples) <= most_gathered;)
        ++end;
      write_threads(source, first, end, samples, tables, parts);
    }
    output_.write(json_.end_array().end_object().take() + '\n');
  }

 private:
  struct Destination {
    u32 thread = 0;  // Plus one; zero for another event's entry.
    u32 stack = 0;   // The profile's number; for an earlier part, its row.
  };

  std::vector<Destination> place_entries(const ExportInput& part) {
    const Profile& profile = part.profile;
    std::vector<Destination> destinations(profile.entries.size());
    std::vector<u32> threads_of_labels(profile.labels.size());  // Plus one.
    boost::unordered_flat_map<u32, StringId> last_comms;
    for (u32 id = 0; id < profile.entries.size(); ++id) {
      if (!part.events.has(profile, profile.entries[id])) continue;
      const u32 label_id = profile.entries[id].label;
      const Label& label = profile.labels[label_id];
      u32& thread = threads_of_labels[label_id];
      if (thread == 0) {
        const auto [number, is_new] =
            thread_numbers_.try_emplace({label.pid, label.tid}, threads_.size());
        if (is_new) threads_.push_back({label.pid, label.tid});
        thread = number->second + 1;
      }
      destinations[id] = {thread, profile.entries[id].stack};
      last_comms[thread] = label.comm;
      threads_[thread - 1].samples += profile.entries.value(id).samples;
      total_ += profile.entries.value(id);
      has_waits_ = has_waits_ || label.state != ThreadState::unknown;
    }
    for (const auto& [thread, comm] : last_comms) threads_[thread - 1].comm = profile.texts[comm];
    return destinations;
  }

  // The timeline goes through the parts in their order, so one at a time is at hand.
  Destination destination_of(u32 entry) {
    if (entry < kFirstHandedOverEntry) return destinations_[entry];
    entry -= kFirstHandedOverEntry;
    if (entry - first_loaded_ >= loaded_.size()) {
      const auto& [first, stored] = *std::prev(stored_destinations_.upper_bound(entry));
      first_loaded_ = first;
      loaded_.resize(stored.size);
      stored_.read(stored.offset, std::as_writable_bytes(std::span(loaded_)));
    }
    const Destination found = loaded_[entry - first_loaded_];
    return {found.thread, kFirstHandedOverEntry + found.stack};
  }

  // One pass over the timeline streams the first thread, and gathers the others.
  void write_threads(const ExportInput& source, std::size_t first, std::size_t end,
                     SampleWriter& samples, GeckoTables& tables, OrderedText& parts) {
    constexpr std::size_t kStreamedAtOnce = 128 * 1024;
    u64 count = 1;
    for (std::size_t number = first + 1; number < end; ++number) count += threads_[number].samples;
    const ZeroedBytes room = faulted_in(count * sizeof(Timeline::Moment), source.services.workers);
    std::pmr::monotonic_buffer_resource memory(room.data(), room.size());
    std::vector<std::pmr::vector<Timeline::Moment>> gathered(1);
    for (std::size_t number = first + 1; number < end; ++number)
      gathered.emplace_back(&memory).reserve(threads_[number].samples);
    const auto write_samples = [&](std::span<Timeline::Moment> moments) {
      for (Timeline::Moment& moment : moments)
        moment.entry = moment.entry >= kFirstHandedOverEntry
                           ? moment.entry - kFirstHandedOverEntry
                           : tables.row_of(static_cast<StackId>(moment.entry));
      samples.add(moments);
    };
    const auto gather = [&](std::span<const Timeline::Moment> moments) {
      for (const Timeline::Moment& moment : moments) {
        const Destination to = destination_of(moment.entry);
        if (to.thread > first && to.thread <= end)
          gathered[to.thread - 1 - first].emplace_back() = {moment.time, to.stack, moment.amount};
      }
      if (gathered[0].size() < kStreamedAtOnce) return;
      write_samples(gathered[0]);
      gathered[0].clear();
    };
    for (std::size_t number = first; number < end; ++number) {
      begin_gecko_thread(json_, threads_[number]);
      output_.write(json_.take());
      samples.begin_thread();
      tables.begin(threads_[number].sizes);
      if (number == first) source.timeline.for_each_block(gather);
      write_samples(gathered[number - first]);
      write_tables(threads_[number], tables, parts);
    }
  }

  void write_tables(const TimelineThread& thread, const GeckoTables& tables, OrderedText& parts) {
    constexpr u32 kRowsInPart = 1024;
    for (const GeckoTables::Table table : GeckoTables::kTables) {
      json_.end_array().end_object();
      if (table == GeckoTables::kStacks) {
        begin_gecko_table(json_, "stackTable", {"prefix", "frame"});
      } else if (table == GeckoTables::kFrames) {
        begin_gecko_table(json_, "frameTable",
                          {"location", "relevantForJS", "innerWindowID", "implementation",
                           "optimizations", "line", "column", "category", "subcategory"});
      } else {
        json_.key("stringTable").begin_array();
      }
      output_.write(json_.take());
      for (const auto& stored : thread.tables)
        output_.copy_from(stored_.descriptor(), stored[table].offset, stored[table].size);
      const u32 rows = tables.row_count(table);
      parts.write((rows + kRowsInPart - 1) / kRowsInPart, [&](std::size_t part, TextSink& sink) {
        const auto first = static_cast<u32>(part * kRowsInPart);
        tables.write(table, first, std::min(first + kRowsInPart, rows),
                     [&sink](std::string_view text) { sink.write(text); });
      });
    }
    json_.end_array().end_object();
  }

  Output& output_;
  formats::JsonWriter json_;
  std::vector<TimelineThread> threads_;
  std::map<std::pair<i32, i32>, u32> thread_numbers_;
  Weight total_;
  bool has_waits_ = false;
  std::vector<Destination> destinations_, loaded_;  // Of the last part, and of an earlier one.
  u32 first_loaded_ = 0;
  TemporaryFile stored_;
  std::map<u32, StoredText> stored_destinations_;  // By the first entry; the size counts entries.
};
}  // namespace

std::unique_ptr<ExportWriter> start_firefox(Output& output) {
  return std::make_unique<FirefoxWriter>(output);
}
}  // namespace pipex::pipeline
