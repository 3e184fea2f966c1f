#pragma once
#include "formats/perf/constants.h"
#include "pipeline/core/intern_table.h"
#include "pipeline/core/string_pool.h"

namespace pipex::pipeline {
// What a profile tells apart. Anything not asked for is merged, which keeps it small.
namespace detail {
constexpr u32 kComm = 1, kThread = 2, kCpu = 4, kStacks = 8, kAddresses = 16, kLines = 32;
constexpr u32 kBranches = 64, kBranchFlags = 128, kDataAddress = 256, kWeight = 512, kTrace = 1024;
constexpr u32 kNamesOnly = 2048;  // Even frames with no name are not told apart by address.
}  // namespace detail

using FrameId = u32;  // Zero is none.
using StackId = u32;  // Zero is the empty stack.

struct ProfileModule {
  StringId name = 0, path = 0, build_id = 0;
};

struct ProfileFrame {
  u64 offset = 0;  // Zero in a named frame, unless addresses are told apart.
  u32 function_start = 0;
  u32 module = 0;         // Zero is "[unknown]".
  StringId function = 0;  // Zero if it has no name.
  StringId file = 0;
  u32 line = 0;  // With no file, the offset in the function.
  formats::CpuMode mode = formats::CpuMode::unknown;
  bool is_inlined = false;
  u16 unused = 0;  // Keys are hashed as bytes, so they have no padding.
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
};

struct ProfileEntry {
  u32 label = 0;
  FrameId leaf = 0;  // The outer function, also where the stack ends in inlined frames.
  StackId stack = 0;
};

struct Weight {
  u64 samples = 0, period = 0;

  Weight& operator+=(const Weight& other) {
    samples += other.samples;
    period += other.period;
    return *this;
  }
};

// Samples summed by label and stack, with the stacks as a trie. It owns all its names.
struct Profile {
  static constexpr std::string_view kPruned = "[pruned]";

  Profile();
  u64 memory_use() const;
  const ProfileModule& module_of(const ProfileFrame& frame) const { return modules[frame.module]; }
  Weight& total_of(u32 event);

  // A profile of about `bytes` with the same totals. The heaviest entries stay whole; lighter ones
  // keep only their leaf, under "[pruned]"; the lightest become "[pruned]" itself.
  // `new_ids` gets the new number of each entry.
  Profile pruned_to(u64 bytes, std::vector<u32>& new_ids) const;

  StringPool texts;
  InternTable<ProfileModule> modules;
  InternTable<ProfileFrame, u64> frames;  // With the first address at which each was seen.
  InternTable<StackNode> stacks;          // A caller's number is below its callees'.
  InternTable<Label> labels;
  InternTable<ProfileEntry, Weight> entries;
  std::vector<Weight> totals;  // By event, with the samples that a selection left out.
  u64 first_time = ~u64{0}, last_time = 0;
};
}  // namespace pipex::pipeline
