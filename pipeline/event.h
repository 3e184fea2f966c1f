#pragma once
#include <span>

#include "formats/perf/constants.h"

namespace pipex::pipeline {
class Chunk;
using formats::CpuMode;
using formats::RecordType;

// `perf record --off-cpu` writes its off-CPU totals last, with fake timestamps at or above this
// value. Their only purpose is to sort those samples after all others.
constexpr u64 kFirstDummyTime = ~u64{0} << 32;

// A view of one record, which the reader has checked and put in the host's byte order.
struct Event {
  const std::byte* data = nullptr;
  u64 time = 0;  // Zero for a record that has no place in time order, and acts at once.
  Chunk* chunk = nullptr;
  i32 pid = -1, tid = -1;  // Only of a sample. They spare the main thread a cache miss.
  u16 size = 0;
  u16 misc = 0;
  u16 attr = 0;  // The index of the event type that owns it.
  RecordType type = RecordType::unknown;
  bool unwound = false;  // A sample that is written out with a callchain for its stack dump.

  Bytes bytes() const { return {data, size}; }
  CpuMode mode() const { return formats::cpu_mode(misc); }
  bool is_sample() const { return type == RecordType::sample; }
  bool is_map() const { return type == RecordType::mmap || type == RecordType::mmap2; }
};

// The span lasts for one call. To keep an event, keep a reference to its chunk.
// After the process tracker, a batch is either samples only or one other record.
struct Batch {
  std::span<const Event> events;
};
}  // namespace pipex::pipeline
