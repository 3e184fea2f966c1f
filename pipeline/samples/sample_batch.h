#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "pipeline/core/chunk.h"
#include "pipeline/core/thread_state.h"
#include "pipeline/core/waker.h"
#include "pipeline/processes/machine.h"
#include "pipeline/recording/recording.h"

namespace pipex::pipeline {

struct Location;
class LocationTable;

// A thread as it was when it was sampled.
struct SampledThread {
  i32 pid = -1, tid = -1;
  u32 serial = 0;  // Changes with the name, so it can key a cache.
  u32 space = 0;   // Index of the batch's first thread with the same maps and JIT code.
  std::string comm;
  AddressSpace maps;
  std::shared_ptr<const KernelMaps> host_kernel, guest_kernel;  // The second is null with no guest.
  std::shared_ptr<JitSource> jit;  // Null unless the process may have generated code.
  bool is_in_guest = false, has_jit_files = false, has_jitdump = false;
};

// A sample's undecoded record, plus the fields that only the reader thread can determine.
struct RawSample {
  const std::byte* record = nullptr;
  u64 time = 0;
  u32 thread = 0;  // In the batch.
  u16 event = 0, misc = 0;
};

// What a counter has gained since its last sample.
struct CounterGain {
  u32 sample = 0;  // Its index among the raw samples.
  u16 event = 0;
  u64 period = 0;
};

// A decoded sample. A record with counter values makes one for each counter.
struct Sample {
  CpuMode mode() const { return formats::cpu_mode(misc); }
  formats::Words chain() const { return {chain_start, chain_size}; }
  void set_chain(formats::Words words) {
    chain_start = words.bytes().data();
    chain_size = static_cast<u16>(words.size());
  }

  u64 time = 0, period = 0, address = 0;
  const std::byte* record = nullptr;  // Null for a synthesized on-CPU or off-CPU interval.
  const std::byte* chain_start = nullptr;
  u32 thread = 0, stack = 0;  // In the batch. The second is set by the symbolizer.
  i32 cpu = -1;
  u16 chain_size = 0;
  u16 event = 0, record_event = 0;  // They differ for the members of a group of counters.
  u16 misc = 0;
  u16 parallelism = 0;  // How many threads were running, if a stage has counted them.
  ThreadState state = ThreadState::unknown;
  // If not, it counts only towards the total that shares are taken of.
  bool is_selected : 1 = true;
  bool is_unwound : 1 = false;
  // If set, this sample only identifies the waker for the off-CPU sample that follows it.
  WakeUp wake_up : 2 = WakeUp::none;
  bool has_waker : 1 = false, is_unfinished : 1 = false;  // Of a wait.
};
static_assert(sizeof(Sample) <= 64, "A sample should fit one cache line.");

// The fields of a sample's record that have no fixed place.
formats::SampleTail tail_of(const Recording& recording, const Sample& sample);

struct Frame {
  u64 address = 0;
  const Location* location = nullptr;
  u32 location_number = 0;  // In the batch's table of locations. Zero if the address is unmapped.
  CpuMode mode = CpuMode::unknown;
  bool is_return = false;  // The location is that of the byte before, which is in the call.
};

// Some consecutive frames of a batch, or some of its `caller_frames`.
struct FrameRange {
  u32 first = 0, count = 0;
};

// The frames of a sample. Samples in a batch with the same addresses share one SampleStack. Frame
// index 0 means no frame, and refers to an unmapped placeholder.
struct SampleStack {
  u32 leaf = 0;
  u32 top = 0;               // The first of the callchain, which mostly is the leaf.
  u32 callers = 0;           // The rest of the callchain, among the batch's callers.
  u32 data = 0;              // What the sample touched.
  FrameRange branches = {};  // The source, then the target, of each branch.
};

// Some thousand consecutive samples, with all that is needed to unwind, name and print them. Any
// thread can work on a batch, while the process tracker has long moved on.
class SampleBatch {
 public:
  explicit SampleBatch(MemoryBudget& budget) : budget_(budget), charge_(budget, Owner::ordering) {}

  const SampledThread& thread_of(const Sample& sample) const { return threads[sample.thread]; }
  const Frame& leaf_of(const Sample& sample) const { return frames[stacks[sample.stack].leaf]; }
  std::span<const Frame> frames_in(FrameRange range) const {
    return std::span(frames).subspan(range.first, range.count);
  }
  // The numbers of the frames, leaf first.
  std::span<const u32> frames_of_callers(u32 number) const {
    return std::span(caller_frames).subspan(callers[number].first, callers[number].count);
  }
  bool has_callchain(const Sample& sample) const { return stacks[sample.stack].top != 0; }
  // Calls visit(frame) for the sample's callchain, leaf first.
  template <class Visit>
  void for_each_frame(const Sample& sample, Visit visit) const {
    if (!has_callchain(sample)) return;
    visit(frames[stacks[sample.stack].top]);
    for (const u32 frame : frames_of_callers(stacks[sample.stack].callers)) visit(frames[frame]);
  }

  // Calls visit(event, samples) for each of `events`, with the samples that are left of it.
  template <class Visit>
  void for_each_event(Visit visit) const {
    auto next = samples.begin();
    for (const Event& event : events) {
      const auto first = next;
      while (next != samples.end() && next->record == event.data) ++next;
      visit(event, std::span(first, next));
    }
  }

  // A copy that lasts as long as the batch.
  formats::Words keep(formats::Words chain);

  // Moves the later half of the records to an empty batch. Both must then be symbolized again.
  void split_into(SampleBatch& later);
  bool can_split() const { return middle() != 0; }

  void forget_stacks();
  // Keeps the memory, for the next use.
  void clear();
  void update_charge();

  std::vector<RawSample> raw_samples;
  std::vector<CounterGain> counter_gains;
  std::vector<SampledThread> threads;
  std::vector<ChunkRef> chunks;  // They hold the records.
  // All records, also those that are no samples. Only a chain with a stage on the main thread has
  // them.
  std::vector<Event> events;

  // What comes right after the batch.
  struct Ending {
    bool ends_round = false, ends_input = false;
    std::optional<u64> window_end = {};
  } ending;

  // From the decoder on.
  std::vector<Sample> samples;

  // From the symbolizer on.
  std::vector<SampleStack> stacks;
  std::vector<FrameRange> callers;  // The first is empty.
  std::vector<u32> caller_frames;
  std::vector<Frame> frames;
  std::vector<u32> frame_threads;  // By frame: a thread in whose maps it is.
  std::shared_ptr<const LocationTable> locations;
  // For each entry of `callers`, a hash of its locations, if the batch is added to a profile. With
  // 96 bits, collisions are negligible.
  using CallersHash = std::array<u32, 3>;
  std::vector<CallersHash> callers_hashes;

  // By sample, if a stage has made sort keys: their texts, each ended by a NUL.
  std::vector<std::string> sort_keys;
  // For each sample, an index into `wakers`, if a stage has resolved wakers.
  std::vector<u32> waker_numbers;
  std::vector<std::string> wakers;
  // If the samples are printed: the ranges of them that are formatted in one piece.
  struct TextPart {
    u32 first = 0, count = 0;
  };
  std::vector<TextPart> text_parts;

 private:
  std::size_t middle() const;

  MemoryBudget& budget_;
  MutableBytes room_;  // In the last chunk that `keep` has made.
  Charge charge_;
};

}  // namespace pipex::pipeline
