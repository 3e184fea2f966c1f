#include "pipeline/views/diff/function_weights.h"

namespace pipex::pipeline {
namespace {
// Sums one run at a time.
class RunSums {
 public:
  explicit RunSums(std::vector<ShareOfRuns>& shares) : shares_(shares), sums_(shares.size()) {}

  void add(u32 function, const MatchedRuns::Stack& stack) {
    sums_[function].period += stack.period;
    sums_[function].samples += stack.samples;
  }
  void end_run(const RunLog::Run& run, std::size_t run_count) {
    const auto runs = static_cast<double>(run_count);
    for (std::size_t function = 0; function < sums_.size(); ++function) {
      const double percent = 100 * sums_[function].period / static_cast<double>(run.total);
      ShareOfRuns& share = shares_[function];
      share.percent[run.side] += percent / runs;
      share.percent_squared[run.side] += percent * percent / runs;
      share.period[run.side] += sums_[function].period / runs;
      share.samples[run.side] += static_cast<double>(sums_[function].samples) / runs;
      sums_[function] = {};
    }
  }

 private:
  struct Sum {
    double period = 0;
    u64 samples = 0;
  };
  std::vector<ShareOfRuns>& shares_;
  std::vector<Sum> sums_;
};

// Most functions have not changed, so the median one shows the machine's pace.
double dilution_of_median(std::span<const ShareOfRuns> own) {
  std::vector<std::pair<double, double>> ratios;
  double weight = 0;
  for (const ShareOfRuns& share : own) {
    const auto [before, after] = share.percent;
    if (before == 0 || after == 0) continue;
    ratios.emplace_back(after / before, before + after);
    weight += before + after;
  }
  std::ranges::sort(ratios);
  double below = 0;
  for (const auto& [ratio, its_weight] : ratios) {
    below += its_weight;
    if (below >= weight / 2) return ratio;
  }
  return 1;
}

// So does all that is outside the function which rose the most.
double dilution_of_rest(std::span<const ShareOfRuns> total) {
  const ShareOfRuns& top = *std::ranges::max_element(total, {}, &ShareOfRuns::change);
  return top.change() > 1e-9 ? (100 - top.percent[1]) / (100 - top.percent[0]) : 1;
}
}  // namespace

FunctionWeights::FunctionWeights(const MatchedRuns& runs) : own(runs.size()), total(runs.size()) {
  RunSums own_sums(own);
  RunSums total_sums(total);
  SeenInStack seen(runs.size());
  const RunLog::Run* open_run = nullptr;
  const auto end_run = [&] {
    if (open_run == nullptr) return;
    for (RunSums* sums : {&own_sums, &total_sums})
      sums->end_run(*open_run, runs.run_count(open_run->side));
  };
  runs.for_each([&](const MatchedRuns::Stack& stack) {
    if (open_run != &runs.log.runs()[stack.run]) end_run();
    open_run = &runs.log.runs()[stack.run];
    own_sums.add(stack.functions.back(), stack);
    seen.next_stack();
    for (const u32 function : stack.functions) {
      if (seen.is_first(function)) total_sums.add(function, stack);
    }
  });
  end_run();
  own[0] = total[0] = {};

  if (runs.mean_total(CallTree::kAfter) > 0)
    dilution_by_time =
        static_cast<double>(runs.mean_total(CallTree::kBefore) / runs.mean_total(CallTree::kAfter));
  // Each of the three can be misled, but seldom two the same way.
  std::array estimates{dilution_by_time, dilution_of_median(own), dilution_of_rest(total)};
  std::ranges::sort(estimates);
  dilution = estimates[1];
}

}  // namespace pipex::pipeline
