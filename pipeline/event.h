#pragma once
#include <span>
#include <string_view>

#include "formats/perf/constants.h"
#include "pipeline/core/thread_state.h"

namespace pipex::pipeline {
class Chunk;
struct Thread;
using formats::CpuMode;
using formats::RecordType;

// The owners of the samples that weighing waits makes, one for each state. No recording has them.
constexpr u16 kFirstWeighedAttr = 0xff00;
constexpr u16 attr_of(ThreadState state) { return kFirstWeighedAttr + static_cast<u16>(state); }
constexpr ThreadState state_of(u16 attr) {
  return attr >= kFirstWeighedAttr ? static_cast<ThreadState>(attr - kFirstWeighedAttr)
                                   : ThreadState::unknown;
}

// `perf record --off-cpu` gives the sums at its end times from here up, which only put them last.
constexpr u64 kFirstDummyTime = ~u64{0} << 32;

// A view of one record, which the reader has checked and put in the host's byte order.
struct Event {
  const std::byte* data = nullptr;
  u64 time = 0;  // Zero for a record that has no place in time order, and acts at once.
  Chunk* chunk = nullptr;
  u16 size = 0;
  u16 misc = 0;
  u16 attr = 0;  // The index of the event type that owns it.
  RecordType type = RecordType::unknown;
  bool unwound = false;  // A sample whose stack dump has become a callchain.

  Bytes bytes() const { return {data, size}; }
  CpuMode mode() const { return formats::cpu_mode(misc); }
  bool is_sample() const { return type == RecordType::sample; }
  bool is_map() const { return type == RecordType::mmap || type == RecordType::mmap2; }
};

// An index in the session's Locations. It is good until their generation changes.
using LocationId = u32;
constexpr LocationId kUnmapped = 0;

struct Frame {
  u64 address = 0;
  LocationId location = kUnmapped;
  CpuMode mode = CpuMode::unknown;
  bool is_return = false;  // The location is that of the byte before, which is in the call.
};

// A sample with its addresses resolved. A record with counter values makes one for each counter.
struct Sample {
  const Event* event = nullptr;
  const Thread* thread = nullptr;
  u64 time = 0, period = 0;
  i32 pid = -1, tid = -1, cpu = -1;
  u16 attr = 0;
  bool selected = true;  // If not, it counts only towards the total that shares are taken of.
  Frame leaf, data;
  std::span<const Frame> stack;     // Leaf first; empty if the event has no callchains.
  std::span<const Frame> branches;  // The source, then the target, of each branch.
  std::string_view keys = {};  // The texts of sort keys that a stage has made, each ended by a NUL.
};

// The spans last for one call. To keep an event, keep a reference to its chunk.
// After the process tracker, a batch is either samples only or one other record.
// `samples` is filled from the symbolizer on.
struct Batch {
  std::span<const Event> events;
  std::span<const Sample> samples = {};

  bool has_sample_records() const { return events.front().is_sample(); }
};
}  // namespace pipex::pipeline
