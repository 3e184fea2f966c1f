#include "pipeline/core/amount_text.h"

#include <fmt/core.h>
#include <array>

namespace pipex::pipeline {
namespace {
std::string with_unit(double amount, double step, const std::array<const char*, 4>& units) {
  std::size_t unit = 0;
  for (; unit + 1 < units.size() && amount >= step - 0.5; ++unit) amount /= step;
  const int decimals = unit == 0 || amount >= 99.95 ? 0 : amount >= 9.995 ? 1 : 2;
  return fmt::format("{:.{}f} {}", amount, decimals, units[unit]);
}
}  // namespace

std::string duration_text(double nanoseconds) {
  return with_unit(nanoseconds, 1000, {"ns", "µs", "ms", "s"});
}

std::string size_text(double bytes) { return with_unit(bytes, 1024, {"B", "KiB", "MiB", "GiB"}); }

}  // namespace pipex::pipeline
