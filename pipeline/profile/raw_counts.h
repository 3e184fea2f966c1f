#pragma once

#include "pipeline/core/chunk.h"
#include "pipeline/io/worker_pool.h"
#include "pipeline/profile/counted_adder.h"

namespace pipex::pipeline {

// Samples summed by what they say, before anything is looked up:
//
//   key = the sampled address + callers
//                               callers = the rest of the callchain + source
//                                                                     source = owner + maps
//
// Keys are numbered in the order of their first samples. A worker does the summing, so the tables
// may be read only after `commit`.
class RawCounts {
 public:
  // An owner, with snapshots of the maps that its samples fell in.
  struct Source {
    ProfileBuilder::SampleOwner owner;
    CpuMode mode;
    AddressSpace user_maps, kernel_image, kernel_modules;
    u32 no_callers = 0;  // The callers of its samples that have none.
    CountedAdder::Remembered label = {};
  };
  struct CallersKey {
    u64 hash;
    u32 source;
    u16 size;
    u16 is_whole_chain;  // If not, the chain began with the sampled address, which is left out.
  };
  struct CallersValue {
    u32 first_word = 0;
    CountedAdder::Remembered stack;
  };
  struct Key {
    u64 address, callers;
  };
  struct Moment {
    u64 time;
    u32 key;
  };
  struct Options {
    bool keeps_moments = false;     // The time of each sample.
    bool keeps_time_spans = false;  // The first and the last time of each key.
  };

  RawCounts(MemoryBudget& budget, WorkerPool& workers, const Options& options);

  // Sources with the same owner and maps are one.
  u32 source_of(const ProfileBuilder::SampleOwner& owner, CpuMode mode,
                const AddressSpace& user_maps, const Machine& machine);
  // `chunk` holds the chain.
  void add(u32 source, u64 address, formats::Words chain, Chunk* chunk, u64 period, u64 time);
  // Sets a worker to the samples so far, and returns what the counts took at the call before.
  u64 checkpoint();
  void commit();

  // What the counts take. Unlike the memory that is kept, it depends on the samples alone.
  u64 size_in_bytes() const;
  void clear();
  void release_memory();

  formats::Words words_of(u32 id) const {
    return formats::Words(std::span(words).subspan(callers.value(id).first_word, callers[id].size));
  }

  std::vector<Source> sources;
  alignas(formats::kCacheLine) InternTable<CallersKey, CallersValue> callers;
  std::vector<u64> words;
  InternTable<Key, Weight> keys;
  TimeSpan times;
  std::vector<Moment> moments;
  std::vector<TimeSpan> time_spans;  // By key.

 private:
  struct SourceKey {
    u32 user_stamp, kernel_stamp;
    StringId comm;
    i32 pid, tid, cpu;
    u16 attr, mode;
  };
  struct Waiting {
    u64 period, time;
  };
  struct WaitingChain {
    formats::Words words;
    u32 sample;
  };
  // Samples that are not yet summed.
  struct alignas(formats::kCacheLine) Pending {
    std::vector<Key> keys;
    std::vector<Waiting> samples;
    std::vector<CallersKey> callers;
    std::vector<WaitingChain> chains;
    std::vector<ChunkRef> chunks;
  };
  void pin(Chunk& chunk);
  void hand_over();
  void sum(Pending& pending);
  void sum_callers(Pending& pending, std::size_t first, std::size_t count);
  u32 intern_callers(CallersKey key, formats::Words chain);

  WorkerPool& workers_;
  Options options_;
  StringPool comms_;
  InternTable<SourceKey> source_numbers_;

  std::vector<u32> ids_;
  Charge charge_;
  Pending filling_, summing_;
  u64 most_pinned_bytes_, pinned_bytes_ = 0, summed_size_ = 0, checked_size_ = 0;
  bool ends_at_checkpoint_ = false;  // Of `summing_`.
  Task task_;                        // Last, so that it ends first.
};

[[gnu::always_inline]] inline void RawCounts::add(u32 source, u64 address, formats::Words chain,
                                                  Chunk* chunk, u64 period, u64 time) {
  const Source& from = sources[source];
  const bool starts_at_address =
      chain.size() >= 2 && chain[1] == address && address < formats::context::kLowest &&
      ((chain[0] == formats::context::kUser && from.mode == CpuMode::user) ||
       (chain[0] == formats::context::kKernel && from.mode == CpuMode::kernel));
  if (starts_at_address) chain = {chain.bytes().data() + 16, chain.size() - 2};
  if (!chain.empty()) {
    const auto& pinned = filling_.chunks;
    // Two runs of events are merged, so their chunks take turns.
    if (pinned.size() < 2 || (pinned.back().get() != chunk && pinned.end()[-2].get() != chunk))
      pin(*chunk);
    filling_.callers.push_back({0, source, static_cast<u16>(chain.size()), !starts_at_address});
    filling_.chains.push_back({chain, static_cast<u32>(filling_.keys.size())});
  }
  filling_.keys.push_back({address, from.no_callers});
  filling_.samples.push_back({period, time});
}

}  // namespace pipex::pipeline
