#pragma once

#include "pipeline/core/distinct_size.h"
#include "pipeline/io/spillable.h"
#include "pipeline/profile/call_tree.h"

namespace pipex::pipeline {

using Side = CallTree::Side;
inline constexpr std::array<Side, 2> kSides{CallTree::kBefore, CallTree::kAfter};

// Every stack of the runs that are compared, as names. What does not fit goes to disk, so that a
// comparison can go over it many times and is exact at any memory limit.
class RunLog {
 public:
  static constexpr u32 kInlined = u32{1} << 31;  // Beside a name's number, in a stack.
  // With what a comparison takes for each name.
  static constexpr u64 kBytesPerName = 480;

  // What pruning had cost a file before it came here.
  enum class Loss : u8 { none, paths, functions };
  struct Limits {
    u64 names = std::numeric_limits<u64>::max(), stacks = names, calls = names;
  };
  struct Run {
    Side side;
    bool is_folded = false;  // Then a "command" may as well be a function.
    long double total = 0;
    u64 samples = 0;  // Zero if the input has no counts.
    Loss loss = Loss::none;
    std::vector<bool> events = {};  // Those that count.
    std::size_t first_block = 0;
  };
  struct Stack {
    std::size_t run = 0;
    u32 event = 0;
    StringId command = 0;
    u64 samples = 0;
    long double period = 0;
    std::span<const u32> frames = {};  // The root first. A name that did not fit is zero.
  };

  explicit RunLog(Limits given_limits) : limits(given_limits) {}

  void begin_run(Side side, bool is_folded);
  // A run may come in any number of parts. These throw NoRoomOnDisk.
  void add(const Profile& part);
  void add(const Stack& stack);
  void end_run(std::vector<bool> events, bool has_counts);
  StringId number_of(std::string_view name);

  // Run by run.
  void for_each(const std::function<void(const Stack&)>& visit) const;
  const std::vector<Run>& runs() const { return runs_; }
  const StringPool& names() const { return names_; }
  u64 memory_use() const { return names_.memory_use() + bytes_in_memory_; }
  // Zero if all names have fitted; else what they would take.
  u64 needed_bytes() const {
    return left_out_.empty() ? 0 : (bytes_with_figures() + left_out_.bytes()) * 3 / 2;
  }
  // A name is held twice, once as it is and once as it is matched.
  u64 bytes_with_figures() const { return 2 * names_.memory_use() + names_.size() * kBytesPerName; }

  const Limits limits;

 private:
  struct Block {
    std::vector<u32> words;
    u64 offset = 0, size = 0;  // In the file, if `words` is empty.
  };
  struct EventSums {
    long double total = 0;
    u64 samples = 0;
    Loss loss = Loss::none;
  };
  void close_block();

  StringPool names_;
  StringId pruned_ = names_.intern(Profile::kPruned);
  DistinctSize left_out_;
  std::vector<Run> runs_;
  std::vector<EventSums> sums_;  // Of the open run.
  std::vector<Block> blocks_;
  std::vector<u32> open_block_;
  u64 bytes_in_memory_ = 0;
  ScratchFile scratch_;
};

}  // namespace pipex::pipeline
