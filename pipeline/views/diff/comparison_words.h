#pragma once

#include "pipeline/compare/comparison.h"

namespace pipex::pipeline {

// The sentences that all formats of a comparison share, so that a change has one figure in all.
class ComparisonWords {
 public:
  // Makes a name from the inputs safe for the format.
  using Quote = std::function<std::string(std::string_view)>;

  ComparisonWords(const Comparison& comparison, Quote quote)
      : of_(comparison), quote_(std::move(quote)) {}

  // "Passed", "Inconclusive", "Failed" or "Cannot judge". Empty if there is no verdict.
  std::string_view headline() const;
  // Why the verdict is what it is, with the thresholds.
  std::vector<std::string> reasons() const;
  // What weakens the verdict, without what is among the reasons.
  std::vector<std::string> warnings() const { return caveats(false); }
  // "1.00 s (1000 samples) before, 700 ms (700 samples) after, -30.00% (±5.20)"
  std::string totals() const;
  // "Figures are means of 5 base runs and 5 new runs of cpu-clock." It may be empty.
  std::string method() const;
  // "+15.00 points (±2.10), +150 ms, with its callees"
  std::string change(const Comparison::Function& function) const;
  // The same, after the function's name.
  std::string named_change(const Comparison::Function& function) const {
    return quote_(function.name) + ": " + change(function);
  }
  // A sentence for when there is no cause. Empty if the verdict says as much.
  std::string lack_of_cause() const;
  // "1.25 s", "3.1 MiB" or "4200".
  std::string amount(double period) const;
  std::string caveat(const Caveat& caveat) const;

 private:
  std::vector<std::string> caveats(bool preventing_verdict) const;
  std::string function_limit() const;
  std::string rise_in_doubt() const;

  const Comparison& of_;
  Quote quote_;
};

// A name for a line of a picture or a page. A long one loses its template arguments, then its end.
std::string brief_name(std::string_view name);
// "+15.00", and never "-0.00".
std::string signed_text(double points);
// "FAIL", "new", "noise" and the like.
std::string remark_on(const Comparison::Function& function);
// Functions that are under `least_percent` on both sides are left out, unless they fail.
bool is_shown(const Comparison::Function& function, double least_percent);

}  // namespace pipex::pipeline
