#include "pipeline/profile/files/period_guess.h"

#include <cmath>
#include <numeric>

namespace pipex::pipeline {
namespace {
constexpr double kSizesPerDoubling = 4;

// A few round weights, such as 800 and 200, have a large divisor by chance.
u64 usual_period_in(u64 divisor) {
  if (divisor > 1000 && divisor % 100 != 0) return divisor;  // As at 99 Hz or 999 Hz.
  for (const u64 period : {10'000'000, 1'000'000, 250'000, 1000}) {
    if (divisor % period == 0) return period;
  }
  return 1;
}
}  // namespace

void PeriodGuess::add(formats::Decimal weight) {
  if (weight.digits == 0) return;
  divisor_ = {std::gcd(divisor_.digits_at(weight.places).value_or(1), weight.digits),
              weight.places};
  const auto value = static_cast<double>(weight.value());
  total_ += value;
  ++count_;
  ++counts_by_size_[static_cast<int>(std::ceil(kSizesPerDoubling * std::log2(value)))];
}

double PeriodGuess::lower_quartile() const {
  u64 below = 0;
  for (const auto& [size, count] : counts_by_size_) {
    below += count;
    if (4 * below >= count_) return std::exp2(size / kSizesPerDoubling);
  }
  return 0;
}

double PeriodGuess::period() const {
  constexpr double kFewSamples = 100, kUsualSamples = 1000, kImplausiblyManySamples = 1e6;
  if (count_ == 0) return 0;
  const auto divisor = static_cast<double>(divisor_.value());
  const double samples = total_ / divisor;
  if (samples < kFewSamples)
    return static_cast<double>(
        formats::Decimal{usual_period_in(divisor_.digits), divisor_.places}.value());
  if (samples < kImplausiblyManySamples) return divisor;
  // The period varied. A real profile has many stacks that were hit once, and they show its size.
  const double light = lower_quartile();
  return total_ / light >= kFewSamples ? light : total_ / kUsualSamples;
}

}  // namespace pipex::pipeline
