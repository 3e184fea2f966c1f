#pragma once

#include "pipeline/views/diff/name_matching.h"
#include "pipeline/views/diff/run_log.h"

namespace pipex::pipeline {

// The runs of a comparison, with their stacks as functions that mean the same on both sides. Runs
// with no samples are left out. The log must outlive it.
class MatchedRuns {
 public:
  struct Stack {
    Side side;
    std::size_t run;
    std::string_view command;  // Empty if there is none, or it counts as a function.
    u64 samples;
    double period;
    double percent;                  // What it adds to its side's mean shares.
    std::span<const u32> functions;  // The root first. One that did not fit is zero.
    std::span<const u32> frames;

    bool is_inlined(std::size_t at) const {
      const std::size_t roots = functions.size() - frames.size();
      return at >= roots && (frames[at - roots] & RunLog::kInlined) != 0;
    }
  };

  explicit MatchedRuns(const RunLog& given_log);

  void for_each(const std::function<void(const Stack&)>& visit) const;
  // Functions are numbered from one.
  u32 size() const { return static_cast<u32>(matching_.name_of.size()); }
  std::string_view name(u32 function) const { return matching_.texts[matching_.name_of[function]]; }
  std::size_t run_count(Side side) const { return run_counts_[side]; }
  long double mean_total(Side side) const;
  RunLog::Loss loss() const;

  const RunLog& log;

 private:
  std::vector<NameUse> find_uses();
  double percent_of(const RunLog::Stack& stack) const;
  bool starts_with_function(const RunLog::Stack& stack) const {
    return log.runs()[stack.run].is_folded && is_root_a_function_[stack.command];
  }

  std::array<std::size_t, 2> run_counts_{};
  std::vector<bool> is_root_a_function_;  // By name.
  NameMatching matching_;
};

// Tells which functions a stack has already shown, so that recursion counts once.
class SeenInStack {
 public:
  explicit SeenInStack(std::size_t size) : stacks_(size) {}
  void next_stack() { ++stack_; }
  bool is_first(u32 function) { return std::exchange(stacks_[function], stack_) != stack_; }

 private:
  std::vector<u64> stacks_;
  u64 stack_ = 0;
};

}  // namespace pipex::pipeline
