#pragma once

#include "pipeline/compare/run_stacks.h"

namespace pipex::pipeline {

// How much each run counts towards its side's means. Costs are in points: percent of the mean total
// of the base. Runs that are empty or were set aside count for nothing.
class RunWeights {
 public:
  // By share, every run is scaled to 100 points, so that a function's cost is its share.
  enum class Basis : u8 { cost, share };
  struct SideMeans {
    std::size_t runs = 0;
    double total = 0;  // In periods, corrected for lost samples.
    double samples = 0;
    double inverse_samples = 0;  // Mean of 1/samples; sampling variance is proportional to it.
    double cut_percent = 0;      // Of the stacks.
  };

  RunWeights(const RunStacks& log, Basis basis);
  void set_aside(std::size_t run);

  Basis basis() const { return basis_; }
  bool counts(std::size_t run) const { return counts_[run]; }
  const SideMeans& means(Side side) const { return means_[side]; }
  bool has_both_sides() const { return means_[kBase].runs > 0 && means_[kNew].runs > 0; }
  bool has_several_runs() const { return means_[kBase].runs + means_[kNew].runs > 2; }

  // The cost of a whole run, and the mean of that on a side.
  double points_of_run(std::size_t run) const;
  double points_of_side(Side side) const;
  // What a period in this run adds to its side's mean cost.
  double points_per_period(std::size_t run) const { return points_per_period_[run]; }
  double percent_of(double points, Side side) const {
    return points == 0 || points_of_side(side) == 0 ? 0 : 100 * points / points_of_side(side);
  }
  double period_of(double points, Side side) const {
    return percent_of(points, side) / 100 * means_[side].total;
  }
  // How many samples of all runs of a side stand behind a cost.
  double samples_in(double points, Side side) const {
    return percent_of(points, side) / 100 * static_cast<double>(means_[side].runs) /
           means_[side].inverse_samples;
  }

 private:
  void weigh();
  double points_of_total(double total) const;

  const RunStacks& log_;
  Basis basis_;
  std::vector<bool> counts_;
  std::vector<double> points_per_period_;
  std::array<SideMeans, 2> means_;
};

}  // namespace pipex::pipeline
