#pragma once
#include <functional>
#include <limits>

#include "formats/elf/elf_file.h"
#include "formats/perf/constants.h"
#include "formats/text/decimal.h"
#include "pipeline/core/distinct_size.h"
#include "pipeline/core/flag_set.h"
#include "pipeline/core/intern_table.h"
#include "pipeline/core/string_pool.h"
#include "pipeline/core/thread_state.h"
#include "pipeline/profile/frame_table.h"
#include "pipeline/profile/quality.h"
#include "pipeline/samples/selection.h"

namespace pipex::pipeline {
// The attributes by which a profile keeps samples separate. Samples that differ only in attributes
// that were not requested are merged, which keeps the profile small.
enum class Detail : u8 {
  comm,
  thread,
  process,  // With `thread`. An input that has only thread IDs is then refused.
  cpu,
  stacks,
  addresses,
  lines,
  branches,
  branch_flags,
  data_address,
  weight,
  trace,
  names_only,  // Even frames with no name are not told apart by address.
  input,
  sample_keys,
  symbol_extents,
  sample_labels,
  parallelism,
  wakers,
  waker_stacks,
  origins,  // Each function's symbol and source file, which tell overloads and static ones apart.
};
using Details = FlagSet<Detail>;

using StackId = u32;  // Zero is the empty stack.

struct ProfileModule {
  StringId name = 0, path = 0, build_id = 0;
};

// Where a frame is in its function, and how long that is; the size is zero if it is not known.
struct SymbolExtent {
  u32 offset = 0, size = 0;
};

struct StackNode {
  StackId caller = 0;
  FrameId frame = 0;
};

// All about a sample that is not in its stack.
struct Label {
  u64 weight = 0;
  u32 event = 0;
  StringId comm = 0, trace = 0;
  i32 pid = 0, tid = 0, cpu = 0;
  FrameId branch_source = 0, branch_target = 0, data = 0;
  u16 cycles = 0;
  char prediction = 0;  // 'Y' if mispredicted, 'N' if predicted.
  u8 unused = 0;
  StringId input = 0;
  // Set if the input file has no command names, so its stacks start with a function. `comm` is then
  // that function's name, if it looks like a command.
  u16 has_no_command = 0;
  u8 is_reshaped = 0;
  ThreadState state = ThreadState::unknown;
  StringId keys = 0;           // The texts of sort keys, each ended by a NUL.
  StringId sample_labels = 0;  // As sample_labels.h encodes them.
  u32 parallelism = 0;
  StringId waker = 0;  // As `Waker` encodes it.
};

struct ProfileEntry {
  u32 label = 0;
  FrameId leaf = 0;  // The outer function, also where the stack ends in inlined frames.
  StackId stack = 0;
};

// As the new number of an entry whose samples were dropped.
constexpr u32 kLeftOutEntry = ~u32{0};

// Entries flushed through ShrinkOptions::hand_over get permanent numbers, starting at this value.
constexpr u32 kFirstHandedOverEntry = u32{1} << 31;

inline u32 renumbered(u64 entry, const std::vector<u32>& new_ids) {
  return entry >= kFirstHandedOverEntry ? static_cast<u32>(entry) : new_ids[entry];
}

// A function that was taken out of some stacks, to shrink the profile.
struct DroppedCaller {
  u32 label = 0;
  FrameId frame = 0;
};

struct Weight {
  u64 samples = 0, period = 0;

  Weight& operator+=(const Weight& other) {
    samples += other.samples;
    period += other.period;
    return *this;
  }
};

// For a loop over the frames of a stack, leaf first.
struct StackFrames {
  const InternTable<StackNode>& stacks;
  StackId at;

  StackFrames begin() const { return *this; }
  static std::default_sentinel_t end() { return {}; }
  bool operator==(std::default_sentinel_t /*end*/) const { return at == 0; }
  FrameId operator*() const { return stacks[at].frame; }
  void operator++() { at = stacks[at].caller; }
};

// The times of the first and the last of some samples.
struct TimeSpan {
  u64 first = std::numeric_limits<u64>::max(), last = 0;

  bool is_empty() const { return first > last; }
  u64 length() const { return is_empty() ? 0 : last - first; }
  void cover(TimeSpan other) { *this = {std::min(first, other.first), std::max(last, other.last)}; }
};

// What was sampled.
struct ProfileEvent {
  // The event of a folded file, which does not say what it weighs.
  static constexpr std::string_view kUnnamed = "weight";

  std::string name;
  bool counts_nanoseconds = false;  // Its periods are times, and not counts.
  bool is_dummy = false;            // It was opened for its other records.
  bool is_default = false;          // Unless one is named, it is chosen, even with no samples.
  u32 leader = 0;                   // Itself, if it is in no group.
  std::string group_name = {};      // Set on the leader of a group.
  std::string unit = {};            // Such as "bytes"; empty for counts and times.
  bool has_counts = true;           // If not, its numbers of samples are only estimates.
  u8 decimals = 0;                  // How many digits of a period stand behind the point.
  double guessed_period = 0;        // Of one sample, in a file that has no counts.
  u64 recorded_ns = 0;              // The summed lengths of its windows, if it is from ClickHouse.

  bool is_latency() const { return name == name_of(Weighing::latency); }
  // A period of latency as CPU time, or one of CPU time as latency.
  double other_measure(u64 period, u32 parallelism) const {
    const auto own = static_cast<double>(period);
    return is_latency() ? own * parallelism : own / std::max(parallelism, 1U);
  }
  bool is_unnamed() const { return name == kUnnamed; }
  std::string name_with_unit() const { return unit.empty() ? name : name + " in " + unit; }
  std::string period_text(u64 period) const { return formats::Decimal{period, decimals}.text(); }
};

// Samples summed by label and stack, with the stacks as a trie. It owns all of its data and does
// not refer to the recording that it came from.
struct Profile {
  static constexpr std::string_view kPruned = "[pruned]";
  // Stands for a stack of which every frame is hidden.
  static constexpr std::string_view kHidden = "[hidden]";
  struct SegmentRange {
    u32 first = 0, count = 0;
  };

  // How the samples of another profile join this one.
  struct Joining {
    std::vector<std::optional<u32>> places;  // Of each of its events; none if it is left out.
    std::string_view input = {};             // If set, it labels them.
    std::function<Weight(u32 event, const Weight&)> weigh = [](u32, Weight own) { return own; };
    std::function<void(ProfileFrame&)> reshape = {};
  };

  Profile();

  // Adds another profile, which may be this one. Events of one name are summed, and the others are
  // kept apart.
  void merge(const Profile& other);
  void merge(const Profile& other, const Joining& joining);
  // Changes the weights of an event, and its total with them.
  void reweigh(u32 event, const std::function<Weight(const Weight&)>& change);
  void set_decimals(u32 event, u8 decimals);
  u32 add_module(const ProfileModule& module, std::span<const formats::ElfSegment> loaded_from);
  // The frame that stands for others, named kPruned or kHidden.
  FrameId marker_frame(std::string_view name);
  // For files that give a module's maps one by one. Keeps the first few that cover new offsets.
  void add_segment(u32 module, const formats::ElfSegment& segment);
  std::span<const formats::ElfSegment> segments_of(u32 module) const {
    return std::span(segments).subspan(modules.value(module).first, modules.value(module).count);
  }
  // The address in its ELF file of a frame that has an offset, if the file was found.
  std::optional<u64> elf_address_of(const ProfileFrame& frame) const {
    return formats::address_of(segments_of(frame.module), frame.offset);
  }
  // The line at which a frame's function is defined. Zero if it is not known.
  u32 start_line_of(FrameId frame) const {
    return frame < start_lines.size() ? start_lines[frame] : 0;
  }
  void set_start_line(FrameId frame, u32 line) {
    if (line == 0) return;
    if (frame >= start_lines.size()) start_lines.resize(frame + 1);
    start_lines[frame] = line;
  }
  SymbolExtent extent_of(FrameId frame) const {
    return frame < extents.size() ? extents[frame] : SymbolExtent();
  }
  void set_extent(FrameId frame, SymbolExtent extent) {
    if (frame >= extents.size()) extents.resize(frame + 1);
    extents[frame] = extent;
  }
  // An event that the profile does not describe has no name.
  ProfileEvent event(u32 index) const {
    return index < events.size() ? events[index] : ProfileEvent{.name = "", .leader = index};
  }
  StackFrames frames_of(StackId stack) const { return {stacks, stack}; }
  // With neither, it starts and ends at zero.
  TimeSpan window_or_times() const {
    return window.is_empty() ? TimeSpan{times.last - times.length(), times.last} : window;
  }
  u64 memory_use() const { return memory_use_of_frames() + memory_use_of_stacks(); }
  u64 memory_use_of_frames() const;  // With the labels, and all that they refer to.
  u64 memory_use_of_stacks() const;  // With the entries.
  const ProfileModule& module_of(const ProfileFrame& frame) const { return modules[frame.module]; }
  // A folded file has "[libc.so.6]" for a frame with no name, which does not count as one.
  bool has_name(FrameId frame) const;
  // Whether the frame is in the selection's DSOs and functions.
  bool passes_symbol_filter(FrameId frame, const Selection& selection) const;
  Weight& total_of(u32 event) {
    if (event >= totals.size()) totals.resize(event + 1);
    return totals[event];
  }
  double& other_total_of(u32 event) {
    if (event >= other_totals.size()) other_totals.resize(event + 1);
    return other_totals[event];
  }
  // Whether any stack has more than a function and what is inlined in it.
  bool has_callers() const;
  // A copy with only the profile-wide data, such as events, totals, quality and times.
  Profile without_samples() const;

  StringPool texts;
  InternTable<ProfileModule, SegmentRange> modules;
  std::vector<formats::ElfSegment> segments;
  FrameTable frames;
  std::vector<u32> start_lines;  // By frame. Apart from the frames, since few profiles have any.
  std::vector<SymbolExtent> extents;  // Likewise.
  InternTable<Label> labels;

  // One thread may add to these two while another adds to the rest, so they share no cache line.
  alignas(formats::kCacheLine) InternTable<StackNode> stacks;  // Callers are numbered first.
  InternTable<ProfileEntry, Weight> entries;

  // By event, with the samples that a selection left out.
  alignas(formats::kCacheLine) std::vector<Weight> totals;
  std::vector<double> other_totals;  // In the other measure, with Detail::parallelism.
  std::vector<ProfileEvent> events;
  // Weight that still counts towards a function's total time, although shrinking removed the
  // function from those stacks.
  InternTable<DroppedCaller, Weight> dropped_callers;
  // Not empty once shrinking has had to drop functions, whose weights are then too low.
  DistinctSize dropped_functions;
  u32 handed_over_entries = 0;
  u8 shrink_step = 0;  // The last step that `shrink_profile` had to take.
  TimeSpan window;     // Empty unless it is one of several.
  TimeSpan times;      // Of its samples.
  Quality quality;
  // Added to a time, it gives the time since 1970; zero if not known.
  u64 wall_clock_offset_ns = 0;
};

// Every wait ends in the scheduler, so it counts for the function that entered the kernel. Any
// other entry stays as it is.
ProfileEntry without_kernel_frames_of_wait(const Profile& profile, ProfileEntry entry);

}  // namespace pipex::pipeline
