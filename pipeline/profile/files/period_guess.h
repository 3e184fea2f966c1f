#pragma once

#include <map>

#include "formats/text/decimal.h"

namespace pipex::pipeline {

// Guesses what one sample weighs, for a file that has weights but no counts. They may be counts,
// multiples of one period, or sums of periods that varied.
class PeriodGuess {
 public:
  // The weight of one stack.
  void add(formats::Decimal weight);
  // Zero if there were no weights.
  double period() const;

 private:
  double lower_quartile() const;

  formats::Decimal divisor_;  // The greatest that all weights have in common.
  double total_ = 0;
  u64 count_ = 0;
  std::map<int, u64> counts_by_size_;  // By the logarithm of the weight.
};

}  // namespace pipex::pipeline
