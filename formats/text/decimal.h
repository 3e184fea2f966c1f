#pragma once

#include <optional>
#include <string>

#include "formats/bytes.h"

namespace pipex::formats {

// A number that is not negative: `digits` with a point before the last `places` of them.
struct Decimal {
  static constexpr u8 kMostPlaces = 18;

  u64 digits = 0;
  u8 places = 0;

  // "12", "0.5" or "1e-3". A whole number is exact, and any other keeps 12 digits or its whole
  // part.
  static std::optional<Decimal> parse(std::string_view text);
  // The most places, up to `wanted`, with which sums of up to `largest` still fit.
  static u8 places_for(long double largest, u8 wanted);

  long double value() const;
  // Rounded if there are fewer places. Nothing if it does not fit.
  std::optional<u64> digits_at(u8 other_places) const;
  // With no zeros at the end of a fraction.
  std::string text() const;
};

}  // namespace pipex::formats
