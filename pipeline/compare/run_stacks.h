#pragma once

#include "pipeline/core/distinct_size.h"
#include "pipeline/io/spillable.h"
#include "pipeline/profile/call_tree.h"

namespace pipex::pipeline {

using Side = CallTree::Side;
inline constexpr Side kBase = CallTree::kBefore, kNew = CallTree::kAfter;
inline constexpr std::array<Side, 2> kSides{kBase, kNew};
constexpr Side other_side(Side side) { return side == kBase ? kNew : kBase; }

// Every stack of the runs that are compared, as names. What does not fit goes to disk, so that a
// comparison can go over it many times and is exact at any memory limit.
class RunStacks {
 public:
  using NameId = u32;                            // Zero is a name that did not fit.
  static constexpr u32 kInlined = u32{1} << 31;  // Beside a name's number, in a stack.
  // With what a comparison takes for each name.
  static constexpr u64 kBytesPerName = 560;

  // A function or a command, as one input calls it. Parts that the input lacks are zero.
  struct Name {
    StringId text = 0, signature = 0, file = 0;
    StringId module = 0;  // Such as "[libc.so.6]", which is also the text of code with no name.
    StringId with_position = 0;  // Of a script's function, such as "run app.js:12:5".

    bool is_unnamed() const { return text == module; }
  };
  // What an earlier memory limit had replaced with "[pruned]" in a file.
  enum class Pruned : u8 { nothing, paths, functions };
  struct Limits {
    u64 names = std::numeric_limits<u64>::max(), stacks = names, calls = names;
  };
  struct Run {
    Side side;
    std::string name;
    bool is_folded = false;  // Then a "command" may as well be a function.
    bool has_unit = true, has_counts = true, has_callers = false;
    bool excludes_kernel = false;
    double in_kernel = 0, truncated = 0;  // Parts of `total`.
    double total = 0;                     // The sum of its periods, without `idle`.
    double idle = 0;                      // Left out, since it grows as a program gets faster.
    double samples = 0;                   // A guess if the input has no counts.
    Quality quality = {};
    Pruned pruned = Pruned::nothing;
    std::string unused_flags = {};  // Selections and quality gates that could not apply to it.
    std::vector<bool> events = {};  // Those that count.
    std::size_t first_block = 0;
    u64 span_ns = 0;   // Set if it is a host of a fleet: for how long that was recorded.
    double scale = 1;  // What brings it to the same span as the others.

    // A folded file does not count its cut stacks, and one cut wait may be most of a run.
    double cut_part() const { return std::max(quality.cut_part(), truncated / total); }
    // What the total would be over that span, if no sample had been lost.
    double corrected_total() const {
      return total > 0 ? scale * total / (1 - quality.lost_part()) : 0;
    }
  };
  struct Stack {
    std::size_t run = 0;
    NameId command = 0;
    u64 samples = 0;
    double period = 0;
    std::span<const NameId> frames = {};  // The root first.
  };

  explicit RunStacks(Limits given_limits);

  void begin_run(Side side, std::string name, bool is_folded);
  // A run may come in any number of parts. These two throw NoRoomOnDisk.
  void add(const Profile& part);
  // `last` is the last part, which describes the whole run. Only the chosen events count.
  void end_run(const Profile& last, std::vector<bool> events);
  // For damage that the run's own profile does not show. A run that was not ended stays empty.
  void mark_last_run_damaged();
  void mark_last_run_unselected(std::string flags) { runs_.back().unused_flags = std::move(flags); }

  // If all runs are hosts whose spans differ, scales each to the base's mean span, and returns that
  // in seconds.
  std::optional<double> scale_to_equal_spans();

  // Run by run.
  void for_each(const std::function<void(const Stack&)>& visit) const;
  const std::vector<Run>& runs() const { return runs_; }
  const InternTable<Name>& names() const { return names_; }
  std::string_view text(StringId id) const { return texts_[id]; }
  u64 memory_use() const { return texts_.memory_use() + names_.memory_use() + bytes_in_memory_; }
  // Zero if all names have fitted; else what they would take.
  u64 needed_bytes() const {
    return left_out_.empty() ? 0 : (bytes_with_figures() + left_out_.bytes()) * 3 / 2;
  }
  // A name is held twice, once as it is and once as it is matched.
  u64 bytes_with_figures() const { return 2 * texts_.memory_use() + names_.size() * kBytesPerName; }

  const Limits limits;

 private:
  struct Block {
    std::vector<u32> words;
    u64 offset = 0, size = 0;  // In the file, if `words` is empty.
  };
  struct EventSums {
    long double total = 0, in_kernel = 0, truncated = 0, idle = 0;
    u64 samples = 0;
    Pruned pruned = Pruned::nothing;
  };

  NameId number_of(const std::array<std::string, 5>& parts);
  NameId number_of(const Profile& profile, const ProfileFrame& frame);
  void add_stack(u32 event, const Stack& stack, bool is_in_kernel);
  void close_block();
  void share_guessed_periods();

  StringPool texts_;
  InternTable<Name> names_;
  StringId pruned_ = texts_.intern(Profile::kPruned);
  StringId truncated_;
  DistinctSize left_out_;
  std::vector<Run> runs_;
  std::vector<EventSums> sums_;  // Of the open run.
  std::vector<Block> blocks_;
  std::vector<u32> open_block_;
  u64 bytes_in_memory_ = 0;
  ScratchFile scratch_;
};

}  // namespace pipex::pipeline
