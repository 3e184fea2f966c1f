#include "pipeline/compare/run_weights.h"

namespace pipex::pipeline {

RunWeights::RunWeights(const RunStacks& log, Basis basis) : log_(log), basis_(basis) {
  for (const RunStacks::Run& run : log.runs()) counts_.push_back(run.total > 0);
  weigh();
}

void RunWeights::set_aside(std::size_t run) {
  counts_[run] = false;
  weigh();
}

void RunWeights::weigh() {
  const std::vector<RunStacks::Run>& runs = log_.runs();
  means_ = {};
  for (std::size_t index = 0; index < runs.size(); ++index) {
    if (!counts_[index]) continue;
    const RunStacks::Run& run = runs[index];
    SideMeans& sums = means_[run.side];
    ++sums.runs;
    sums.total += run.corrected_total();
    sums.samples += run.samples;
    sums.inverse_samples += 1 / std::max(run.samples, 1.0);
    // The first frame of a folded stack may be a caller.
    sums.cut_percent += 100 * (run.has_callers || run.is_folded ? run.cut_part() : 1);
  }
  for (SideMeans& side : means_) {
    for (double* sum : {&side.total, &side.samples, &side.inverse_samples, &side.cut_percent})
      *sum /= static_cast<double>(std::max<std::size_t>(side.runs, 1));
  }
  points_per_period_.assign(runs.size(), 0);
  for (std::size_t index = 0; index < runs.size(); ++index) {
    if (counts_[index])
      points_per_period_[index] = points_of_run(index) / runs[index].total /
                                  static_cast<double>(means_[runs[index].side].runs);
  }
}

double RunWeights::points_of_total(double total) const {
  if (total == 0) return 0;
  return basis_ == Basis::share || means_[kBase].total == 0 ? 100
                                                            : 100 * total / means_[kBase].total;
}

double RunWeights::points_of_run(std::size_t run) const {
  return points_of_total(log_.runs()[run].corrected_total());
}

double RunWeights::points_of_side(Side side) const { return points_of_total(means_[side].total); }

}  // namespace pipex::pipeline
