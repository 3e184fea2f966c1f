#include "formats/text/numbers.h"

#include <boost/test/unit_test.hpp>

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(numbers_test)

BOOST_AUTO_TEST_CASE(a_number_is_the_whole_text_and_fits_its_type) {
  BOOST_TEST(formats::parse_number<u8>("255").value() == 255U);
  BOOST_TEST(formats::parse_number<i32>("-7").value() == -7);
  for (const char* text : {"256", "-1", "", "1 ", " 1", "+1", "1k"})
    BOOST_TEST(!formats::parse_number<u8>(text), text);
}

BOOST_AUTO_TEST_CASE(hexadecimal_may_have_a_prefix) {
  for (const char* text : {"fF", "0xff", "0XFF"})
    BOOST_TEST(formats::parse_hex(text).value() == 255U);
  for (const char* text : {"0x", "g", "10000000000000000"})
    BOOST_TEST(!formats::parse_hex(text), text);
}

BOOST_AUTO_TEST_CASE(an_amount_is_finite_and_not_negative) {
  BOOST_TEST(formats::parse_amount("2.5").value() == 2.5);
  BOOST_TEST(formats::parse_amount("0").value() == 0.0);
  for (const char* text : {"-0.5", "inf", "nan", "1e999", "5%", ""})
    BOOST_TEST(!formats::parse_amount(text), text);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
