#include "formats/text/decimal.h"
#include "test/support/checks.h"

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(decimal_test)

using formats::Decimal;

BOOST_AUTO_TEST_CASE(a_number_keeps_its_digits) {
  for (const auto& [text, wanted] : {std::pair("12", "12"),
                                     {"0.25", "0.25"},
                                     {"1.50", "1.5"},
                                     {"2.0", "2"},
                                     {"1e3", "1000"},
                                     {"2.5e-2", "0.025"}})
    BOOST_TEST(Decimal::parse(text).value().text() == wanted);
  for (const char* text : {"", "-1", "1,5", "nan", "1.2.3", "0x10", "1e400"})
    BOOST_TEST(!Decimal::parse(text), text);
}

BOOST_AUTO_TEST_CASE(other_places_round_or_overflow) {
  BOOST_TEST((Decimal{125, 2}.digits_at(3).value()) == 1250U);
  BOOST_TEST((Decimal{175, 2}.digits_at(0).value()) == 2U);
  BOOST_TEST(!(Decimal{~u64{0}, 0}.digits_at(1)));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
