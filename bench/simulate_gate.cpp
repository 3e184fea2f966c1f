// Prints the regression gate's error rates on simulated runs, as a Markdown table.
#include <fmt/core.h>

#include "test/support/simulated_runs.h"

namespace {
using pipex::test::SimulatedRuns;
using Change = SimulatedRuns::Change;
using Verdict = pipex::pipeline::Comparison::Verdict;

constexpr int kTrials = 1000;

std::string rates_of(std::size_t runs, Change change, bool has_disturbed_run) {
  SimulatedRuns simulated(runs);
  int failed = 0;
  int inconclusive = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    const Verdict verdict = simulated.judge(runs, change, has_disturbed_run).verdict;
    failed += verdict == Verdict::failed ? 1 : 0;
    inconclusive += verdict == Verdict::inconclusive ? 1 : 0;
  }
  return fmt::format("{:.1f}% ({:.1f}%)", 100.0 * failed / kTrials, 100.0 * inconclusive / kTrials);
}
}  // namespace

int main() {
  fmt::print("Failed, and in brackets inconclusive, of {} trials:\n", kTrials);
  fmt::print(
      "| Runs per side | Outlier run | Unchanged | Speed-up | Regression "
      "|\n|---:|---|---:|---:|---:|\n");
  for (const std::size_t runs : {1, 2, 3, 5, 10}) {
    for (const bool is_disturbed : {false, true})
      fmt::print("| {} | {} | {} | {} | {} |\n", runs, is_disturbed ? "One" : "None",
                 rates_of(runs, Change::none, is_disturbed),
                 rates_of(runs, Change::speed_up, is_disturbed),
                 rates_of(runs, Change::regression, is_disturbed));
  }
}
