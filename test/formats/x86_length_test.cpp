#include "formats/x86_length.h"

#include "formats/text/lines.h"
#include "formats/text/numbers.h"
#include "test/support/checks.h"

namespace pipex::test {
namespace {
std::size_t x86_length_of(std::string_view hex, bool is_64_bit = true) {
  Buffer code;
  for (const auto byte : formats::split(hex, " "))
    code.push_back(static_cast<std::byte>(formats::parse_hex(byte).value_or(0)));
  return formats::x86_instruction_length(code, is_64_bit);
}

void check_x86_instructions(std::initializer_list<std::string> instructions, bool is_64_bit) {
  for (const std::string& hex : instructions) {
    BOOST_TEST(x86_length_of(hex + " 90 90 90 90", is_64_bit) == (hex.size() + 1) / 3, hex);
    BOOST_TEST(x86_length_of(hex.substr(0, hex.size() - 2), is_64_bit) == 0U,
               std::string(hex) + " cut short");
  }
}
}  // namespace

BOOST_AUTO_TEST_SUITE(x86_length_test)

BOOST_AUTO_TEST_CASE(prefixes_operands_and_constants_count) {
  check_x86_instructions({"c3",
                          "48 01 c2",
                          "f3 0f 1e fa",
                          "8b 44 24 08",
                          "8b 04 25 00 10 00 00",
                          "8b 05 01 02 03 04",
                          "48 b8 01 02 03 04 05 06 07 08",
                          "66 b8 01 02",
                          "66 81 c1 01 02",
                          "e8 01 02 03 04",
                          "0f 84 01 02 03 04",
                          "f6 c1 01",
                          "f6 d9",
                          "f7 c1 01 02 03 04",
                          "f7 f1",
                          "c2 08 00",
                          "c8 10 00 00",
                          "a1 01 02 03 04 05 06 07 08",
                          "66 2e 0f 1f 84 00 00 00 00 00",
                          "0f 20 00"},
                         true);
}

BOOST_AUTO_TEST_CASE(vector_instructions_have_maps_of_their_own) {
  check_x86_instructions(
      {"66 0f 38 00 c1", "66 0f 3a 0f c1 04", "c5 f8 77", "c5 fd 70 c1 1b", "c4 e2 7d 78 c0",
       "c4 e3 7d 18 c1 01", "62 e1 fe 28 6f 46 01", "8f e8 78 c2 c1 07"},
      true);
}

BOOST_AUTO_TEST_CASE(some_bytes_mean_other_things_in_32_bit_code) {
  check_x86_instructions({"48", "c5 06", "a1 01 02 03 04", "67 8b 06 01 02", "66 e8 01 02",
                          "9a 01 02 03 04 05 06", "c5 f8 77"},
                         false);
}

BOOST_AUTO_TEST_CASE(what_is_no_instruction_has_no_length) {
  BOOST_TEST(x86_length_of("0f 04 90 90") == 0U);
  BOOST_TEST(x86_length_of("c4 ff 7d 00 c0 90") == 0U);
  BOOST_TEST(x86_length_of("66 66 66 66 66 66 66 66 66 66 66 66 66 66 66 90") == 0U);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
