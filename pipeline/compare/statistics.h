#pragma once

#include <algorithm>
#include <limits>

namespace pipex::pipeline {

// One figure over the runs of a side.
struct RunSeries {
  double sum = 0, sum_of_squares = 0;
  float least = std::numeric_limits<float>::max(), most = 0;

  void add(double value) {
    sum += value;
    sum_of_squares += value * value;
    least = std::min(least, static_cast<float>(value));
    most = std::max(most, static_cast<float>(value));
  }
};

// What a test needs to know of such a series.
struct Observed {
  Observed(const RunSeries& series, double run_count);

  Observed& scale(double factor);
  Observed& shift(double amount);
  // As if the run with this value had not been made. It needs two runs.
  Observed& remove(double value);

  double runs, mean = 0, least, most;
  double variance = 0;           // Between the runs. Zero if there is only one.
  double sampling_variance = 0;  // What sampling alone gives the value of one run.
};

// The number of standard errors that noise exceeds with this chance: if the error is known, and if
// it was estimated with so many degrees of freedom.
double normal_score(double chance);
double student_score(double chance, double freedom);

// Whether a figure has risen by more than noise. The rise must always exceed sampling noise. Then
// it must pass Welch's t-test, or every run after must exceed every run before by `clear_gap`.
class RiseTest {
 public:
  struct Strictness {
    double chance;           // Of a false alarm.
    double least_score = 0;  // In standard errors of sampling.
    double clear_gap = 0;
  };

  RiseTest(const Observed& before, const Observed& after, const Strictness& strictness);

  double rise() const { return after_.mean - before_.mean; }
  // The largest rise that noise explains.
  double noise() const { return noise_; }
  bool is_beyond_noise() const { return rise() > noise_; }
  // About how many runs a side would show a rise of this size, up to `kMostRunsNeeded`.
  static constexpr int kMostRunsNeeded = 100;
  int runs_needed() const;

 private:
  double welch_margin() const;

  Observed before_, after_;
  double chance_, sampling_score_, noise_;
};

}  // namespace pipex::pipeline
