#pragma once

#include <map>
#include <random>

#include "pipeline/compare/comparison.h"

namespace pipex::test {

// The samples that each stack takes, such as {"main;parse", 400}.
using StackCounts = std::map<std::string, double>;

// Adds a run of exactly these counts, each sample with a period of 1.
void log_run(pipeline::RunStacks& log, pipeline::Side side, const StackCounts& counts,
             const pipeline::Quality& quality = {});

// Runs of a made-up program with four phases, with the noise of sampling and of a machine.
class SimulatedRuns {
 public:
  enum class Change : u8 { none, speed_up, regression };
  struct Outcome {
    pipeline::Comparison::Verdict verdict;
    bool names_the_cause;
  };

  explicit SimulatedRuns(u64 seed) : random_(seed) {}

  // Under --fail-above 2 --fail-total-above 5. A disturbed run is on either side.
  Outcome judge(std::size_t runs_a_side, Change change, bool has_disturbed_run);

 private:
  StackCounts draw_run(const StackCounts& program, bool is_disturbed);

  std::mt19937_64 random_;
};

}  // namespace pipex::test
