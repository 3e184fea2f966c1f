#pragma once
#include <array>
#include <atomic>
#include <boost/unordered/unordered_flat_map.hpp>
#include <map>
#include <optional>
#include <set>

#include "formats/errors.h"
#include "formats/perf/features.h"
#include "formats/perf/file_header.h"
#include "formats/perf/sample_layout.h"
#include "formats/perf/topology.h"
#include "formats/perf/tracepoints.h"
#include "pipeline/core/memory_budget.h"
#include "pipeline/event.h"
#include "pipeline/io/this_machine.h"
#include "pipeline/recording/cgroup_paths.h"
#include "pipeline/recording/process_ends.h"

namespace pipex::pipeline {
struct EventType {
  formats::Attr attr;
  std::vector<u64> ids;
  std::string given_name;  // Empty if the recording has not named it.
  formats::SampleLayout layout, unwound_layout;
  u16 leader = 0;          // Itself, if it is in no group.
  std::string group_name;  // Set on the leader of a group.
  u64 samples = 0, lost_samples = 0;
  bool is_off_cpu = false;  // It is that of `perf record --off-cpu`.
  u32 cpu_count = 0;  // Of the CPUs on which it was opened for all tasks, as the ID index says.
};

// How the recording came to pipex.
struct Origin {
  std::string name;  // For messages.
  // What a file's header shows, before its records are read.
  std::optional<formats::DecodeError> header_damage;
  bool is_live = false;
  bool is_sorted = false;
  bool has_ended = false;
  bool is_damaged = false;  // Known only when the chain ends.
  bool is_foreign = false;  // Of the other byte order.
  std::optional<formats::FileHeader> file_header;
  i64 modified_at_ns = 0;     // Of a regular file.
  i64 born_at_ns = 0;         // Likewise, if its file system keeps that.
  std::optional<u32> owner;   // Likewise.
  u64 first_time = 0;         // Of the first record that has one.
  std::string kallsyms_copy;  // From `perf record --kcore`.
  // Incremented whenever a live input delivers more data, so files on disk may have grown since.
  std::atomic<u64> epoch = 0;
};

// What the reader counts on its way.
struct Tally {
  std::array<u64, 256> records{};  // By RecordType.
  u64 lost_in_buffers = 0;         // From LOST records,
  u64 lost_in_totals = 0;          // which the totals at the end repeat.
  u64 lost_in_hardware = 0;
  u64 cut_map_lists = 0;  // Of processes whose maps perf did not finish reading.
  u64 cut_stacks = 0;     // Known only when the chain ends.
  u64 late_events = 0, early_flushes = 0;

  u64 of(RecordType type) const { return records[static_cast<u8>(type)]; }
  u64 total_records() const;
  double lost_percent() const;
  u64 lost_samples() const { return std::max(lost_in_buffers, lost_in_totals) + lost_in_hardware; }
};

// All that a recording says about itself, whether in a file's header or in a pipe's first records.
// The reader fills it, and announces each change that workers could see. Stages read it.
// The methods that add to it throw DecodeError, or std::runtime_error if it exceeds its quota.
class Recording {
 public:
  struct HeaderItem {
    enum class Kind : u8 { event, feature, end_of_features } kind;
    u32 index = 0;  // Of the event or the feature.
  };

  explicit Recording(MemoryBudget& budget)
      : process_ends(budget), budget_(budget), charge_(budget, Owner::processes) {}

  void add_event(formats::AttrRecord record, u64 offset);
  // Returns false if the feature is of the other byte order and cannot be converted.
  bool add_feature(u32 number, Buffer body, u64 offset);
  // Notes the end-of-features marker: a feature with no body, whose number depends on the version
  // of perf that wrote it.
  void end_features(u32 number);
  // Refuses a part of the header before any memory is taken for it.
  void check_header_size(u64 size, u64 offset) const;
  void rename_event(u64 id, std::string_view name);
  void index_ids(Bytes record, u64 offset);
  void name_cgroup(u64 id, std::string_view path) { cgroups_.add(id, std::string(path)); }
  // Track which TIDs are not the main thread of their process. Only for `--off-cpu` recordings.
  void note_thread(i32 pid, i32 tid);
  bool is_non_main_thread(i32 tid) const {
    return static_cast<u32>(tid) < other_threads_.size() && other_threads_[static_cast<u32>(tid)];
  }

  const std::vector<EventType>& events() const { return events_; }
  EventType& event(u16 index) { return events_[index]; }
  const formats::SampleLayout& layout(const Event& event) const {
    return event.unwound ? events_[event.attr].unwound_layout : events_[event.attr].layout;
  }
  std::string event_name(std::size_t index) const;
  std::optional<u16> event_of(u64 id) const {
    if (id == 0) return 0;  // Records that perf makes up belong to the first event.
    const auto found = owners_.find(id);
    return found == owners_.end() ? std::nullopt : std::optional(found->second);
  }
  bool has_guest_ids() const { return !guests_.empty(); }
  // The guest whose events carry this ID, in a recording that merges host and guests.
  std::optional<i32> guest_of(u64 id) const;
  // The sample's own fields, or the trailer of another kernel record.
  formats::SampleId sample_id(const Event& event) const;
  bool has_times_on_all_records() const;
  // Whether some event's samples have any of these fields.
  bool samples_any(u64 fields) const { return (sampled_fields_ & fields) != 0; }
  bool has_callchains() const;
  bool has_stack_dumps() const { return has_stack_dumps_; }
  bool has_off_cpu_event() const { return has_off_cpu_event_; }
  bool defers_callchains() const { return defers_callchains_; }
  // The distinct sizes of the events' trailers.
  const std::set<std::size_t>& trailer_sizes() const { return trailer_sizes_; }
  // Whether branch stacks were sampled for branch analysis, and not only as a call stack.
  bool has_branch_stacks() const;

  // In order of arrival, so that a writer can pass on what is new.
  const std::vector<HeaderItem>& header_items() const { return header_items_; }
  const std::map<u32, Buffer>& features() const { return features_; }
  // These two are empty if the recording does not say.
  Bytes feature_body(u32 number) const;
  std::string text_feature(u32 number) const;
  // Added to a sample's time, it gives the time since 1970. Zero if the recording does not say.
  u64 wall_clock_offset_ns() const;
  // Empty if the recording does not say.
  std::string cgroup_path(u64 id) const { return cgroups_.find(id); }
  u32 online_cpus() const;  // Zero likewise.
  // Empty likewise, or if the feature is damaged.
  formats::CpuTopology cpu_topology() const;
  // The names that uname gives; this machine's if the recording does not say.
  const std::string& architecture() const { return architecture_; }
  const formats::Tracepoints* tracepoints() const {
    return tracepoints_ ? &*tracepoints_ : nullptr;
  }
  formats::Tracepoints* tracepoints() { return tracepoints_ ? &*tracepoints_ : nullptr; }

  Origin origin;
  Tally tally;
  std::atomic<u64> first_sample_time = 0;  // Zero until that sample has been put in order.
  std::optional<formats::TimeConversion> time_conversion;
  ProcessEnds process_ends;  // Exit times, found by reading ahead.

 private:
  void name_event(EventType& event, std::string_view name);
  void interpret_feature(u32 number, Buffer& body, u64 offset);
  void form_groups(const std::vector<formats::GroupDescription>& groups, u64 offset);

  MemoryBudget& budget_;
  std::vector<EventType> events_;
  // Cached summaries of all events, since they are queried for each batch.
  u64 sampled_fields_ = 0;
  bool has_stack_dumps_ = false, defers_callchains_ = false, has_off_cpu_event_ = false;
  std::set<std::size_t> trailer_sizes_;
  boost::unordered_flat_map<u64, u16> owners_;
  boost::unordered_flat_map<u64, i32> guests_;
  std::vector<bool> other_threads_;
  std::map<u32, Buffer> features_;
  std::vector<HeaderItem> header_items_;
  std::string architecture_ = running_architecture();
  std::optional<formats::Tracepoints> tracepoints_;
  mutable CgroupPaths cgroups_;
  Charge charge_;
};
}  // namespace pipex::pipeline
