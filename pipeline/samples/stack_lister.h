#pragma once

#include <array>

#include "pipeline/samples/sample_batch.h"

namespace pipex::pipeline {

// Which addresses of a sample later stages need the names of.
struct WantedFrames {
  bool leaf = true, stack = true, branches = false, data = false;
  std::size_t most_frames = ~std::size_t{0};
  bool of_unselected = false;      // Also those of samples that are not selected.
  bool unmapped_addresses = true;  // If false, unmapped caller addresses may be merged.
};

// Lists the stacks and frames of a batch, with no locations yet. Samples with the same addresses
// share a stack, stacks share callers, and callers share frames, so that each is named only once.
class StackLister {
 public:
  StackLister(const Recording& recording, const WantedFrames& wanted)
      : recording_(recording), wanted_(wanted) {}

  void list(SampleBatch& batch);

 private:
  // A callchain, in the maps of a thread.
  struct CallersKey {
    formats::Words words;
    u32 space;
    CpuMode mode;  // Of its first address.
    bool has_top;  // If not, it began with the sampled address, which is left out.
  };
  struct StackKey {
    u64 address = 0;
    u32 callers = 0;
    u32 context = 0;  // The space and flags in one word, since comparing bytes just stored stalls.
    bool operator==(const StackKey&) const = default;
  };

  u32 stack_of(const Sample& sample);
  u32 callers_of(const CallersKey& key, bool may_share);
  u32 add_callers(const CallersKey& key, bool may_share);
  u32 add_stack(const Sample& sample, StackKey key, bool starts_at_address, bool may_share);
  u32 frame_of(u64 address, CpuMode mode, u32 space, bool is_return, bool may_share);
  u32 add_frame(u64 address, CpuMode mode, u32 space, bool is_return = false);
  u32 add_frame_of_either_mode(u64 address, const SampledThread& thread);

  const Recording& recording_;
  WantedFrames wanted_;
  SampleBatch* batch_ = nullptr;
  // By the number that each has in the batch.
  std::vector<CallersKey> callers_keys_;
  std::vector<u32> tops_;
  std::vector<StackKey> stack_keys_;
  // Direct-mapped caches from a hash to the latest index with that hash. The full key is compared
  // on a hit, so a stale or truncated index does no harm.
  static constexpr unsigned kHashBits = 14;
  std::array<u16, 1 << kHashBits> recent_callers_{}, recent_stacks_{}, recent_frames_{};
};

}  // namespace pipex::pipeline
