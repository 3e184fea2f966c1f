#include "formats/text/decimal.h"

#include <cmath>

#include "formats/text/numbers.h"

namespace pipex::formats {
namespace {
constexpr u64 power_of_ten(int exponent) {
  return exponent == 0 ? 1 : 10 * power_of_ten(exponent - 1);
}
}  // namespace

std::optional<Decimal> Decimal::parse(std::string_view text) {
  if (const auto whole = parse_number<u64>(text)) return Decimal{*whole};
  const auto amount = text.starts_with('-') ? std::nullopt : parse_amount(text);
  if (!amount || *amount >= 0x1p64) return std::nullopt;
  // Beyond twelve digits lies the noise of the writer's floating point.
  constexpr double kTwelveDigits = 1e11;
  u8 places = 0;
  while (places < kMostPlaces &&
         *amount * static_cast<double>(power_of_ten(places)) < kTwelveDigits)
    ++places;
  Decimal number{static_cast<u64>(std::round(*amount * static_cast<double>(power_of_ten(places)))),
                 places};
  if (number.digits == 0 && *amount > 0) return std::nullopt;
  for (; number.places > 0 && number.digits % 10 == 0; --number.places) number.digits /= 10;
  return number;
}

u8 Decimal::places_for(long double largest, u8 wanted) {
  while (wanted > 0 && largest * static_cast<long double>(power_of_ten(wanted)) > 0x1p62L) --wanted;
  return wanted;
}

long double Decimal::value() const {
  return static_cast<long double>(digits) / static_cast<long double>(power_of_ten(places));
}

std::optional<u64> Decimal::digits_at(u8 other_places) const {
  if (other_places < places) {
    const u64 step = power_of_ten(places - other_places);
    return digits / step + (digits % step >= step / 2 ? 1 : 0);
  }
  u64 scaled = 0;
  if (__builtin_mul_overflow(digits, power_of_ten(other_places - places), &scaled))
    return std::nullopt;
  return scaled;
}

std::string Decimal::text() const {
  const u64 step = power_of_ten(places);
  std::string whole = std::to_string(digits / step);
  if (digits % step == 0) return whole;
  // A leading 1 keeps the fraction's zeros.
  const std::string fraction = std::to_string(step + digits % step);
  return whole + '.' + fraction.substr(1, fraction.find_last_not_of('0'));
}

}  // namespace pipex::formats
