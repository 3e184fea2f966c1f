#pragma once

#include "pipeline/compare/name_matching.h"
#include "pipeline/compare/run_weights.h"
#include "pipeline/profile/function_totals.h"

namespace pipex::pipeline {

// The runs of a comparison, with their stacks as functions that mean the same on both sides. The
// log must outlive it.
class MatchedRuns {
 public:
  struct Stack {
    Side side;
    std::size_t run;
    std::string_view command;  // Empty if there is none, or it counts as a function.
    u64 samples;               // Zero if the input has no counts.
    double period;
    double points;  // What it adds to its side's mean cost.
    // The root first. A Python function has only Python functions as callers. Unnamed frames of one
    // module in a row count once, and a name that did not fit is zero.
    std::span<const u32> functions;
    const std::vector<bool>& is_inlined;  // Of each of them.
  };

  MatchedRuns(const RunStacks& given_log, RunWeights::Basis basis);

  // Run by run, without those that do not count.
  void for_each(const std::function<void(const Stack&)>& visit) const;
  // Functions are numbered from one.
  u32 size() const { return static_cast<u32>(matching_.functions.size()); }
  std::string_view name(u32 function) const { return text(matching_.functions[function].name); }
  // False for all unless both sides have Python's names.
  bool is_python(u32 function) const { return !is_python_.empty() && is_python_[function]; }
  bool has_python() const { return !is_python_.empty(); }
  bool is_unnamed(u32 function) const { return matching_.functions[function].is_unnamed; }
  std::span<const WholeModules::Module> whole_modules() const { return matching_.whole_modules; }
  std::string_view text(StringId id) const { return matching_.texts[id]; }
  // The share of the samples whose leaf had no name in the input.
  double unnamed_percent(Side side) const { return unnamed_percent_[side]; }

  const RunStacks& log;
  RunWeights weights;

 private:
  std::vector<NameUse> find_uses();
  void find_python_functions();
  void match_commands();
  bool starts_with_function(const RunStacks::Stack& stack) const {
    return log.runs()[stack.run].is_folded && is_root_a_function_[stack.command];
  }

  std::array<double, 2> unnamed_percent_{};

  std::vector<bool> is_root_a_function_;                             // By name.
  boost::unordered_flat_map<RunStacks::NameId, StringId> commands_;  // What each name is shown as.
  NameMatching matching_;
  std::vector<bool> is_python_;  // By function.
};

}  // namespace pipex::pipeline
