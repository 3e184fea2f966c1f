#pragma once

#include "pipeline/profile/event_choice.h"
#include "pipeline/profile/function_totals.h"

namespace pipex::pipeline {

// The functions of the latest interval, plus the decayed weights of earlier intervals. It is
// immutable, so another thread may display it.
struct LiveTable {
  struct Function {
    StringId name = 0, module = 0;
  };
  using Weights = FunctionTotals<double>::Totals;
  struct Call {
    u32 callee = 0, caller = 0;
  };

  LiveTable() = default;
  // `before` counts for `fading` of its weight.
  LiveTable(const Profile& interval, const EventChoice& events, const LiveTable& before,
            double fading);

  double percent(double part) const { return weight > 0 ? 100 * part / weight : 0; }
  // The functions that have such a weight, the heaviest first.
  std::vector<u32> ranked_functions(bool children) const;

  StringPool texts;
  InternTable<Function, Weights> functions;
  InternTable<Call, double> calls;
  std::string event;
  bool counts_nanoseconds = false;
  double weight = 0, samples = 0, seconds = 0;  // These fade alike.
  u64 lost_samples = 0;                         // Since the start.

 private:
  void carry_over(const LiveTable& before, double fading);
};

}  // namespace pipex::pipeline
