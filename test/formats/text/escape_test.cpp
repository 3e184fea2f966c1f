#include "formats/text/escape.h"
#include "formats/text/json_writer.h"

#include <boost/test/unit_test.hpp>

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(escape_test)

BOOST_AUTO_TEST_CASE(controls_and_invalid_utf8_are_spelled_out) {
  BOOST_TEST(formats::printable("a\x1b[2J\xff\xc2\x9b\xc3\xa9") ==
             "a\\x1b[2J\\xff\\xc2\\x9b\xc3\xa9");
  BOOST_TEST(formats::printable("\x7f") == "\\x7f");
  BOOST_TEST(formats::printable("\xe2\x82\xac\xf0\x9f\x94\xa5") == "\xe2\x82\xac\xf0\x9f\x94\xa5");
}

BOOST_AUTO_TEST_CASE(overlong_cut_and_forbidden_characters_are_not_valid) {
  BOOST_TEST(formats::printable("\xc0\xaf") == "\\xc0\\xaf");
  BOOST_TEST(formats::printable("\xe2\x82") == "\\xe2\\x82");
  BOOST_TEST(formats::printable("\xe2\x82z") == "\\xe2\\x82z");
  BOOST_TEST(formats::printable("\xed\xa0\x80") == "\\xed\\xa0\\x80");
  BOOST_TEST(formats::printable("\xef\xbf\xbf") == "\\xef\\xbf\\xbf");
  BOOST_TEST(formats::printable("\xf4\x90\x80\x80") == "\\xf4\\x90\\x80\\x80");
}

BOOST_AUTO_TEST_CASE(each_markup_gets_its_own_escapes) {
  BOOST_TEST(formats::xml_text("<a&\"b\">") == "&lt;a&amp;&quot;b&quot;&gt;");
  BOOST_TEST(formats::json_string("\"\n") == "\"\\\"\\\\x0a\"");
  BOOST_TEST(formats::markdown_text("@name") == "`@name`");
  BOOST_TEST(formats::markdown_text("a|`b`") == "`` a\\|`b` ``");
  BOOST_TEST(formats::markdown_text("a``b") == "``` a``b ```");
}

BOOST_AUTO_TEST_CASE(lengths_are_in_characters) {
  BOOST_TEST(formats::character_count("a\xc3\xa9\xe2\x82\xac") == 3U);
  BOOST_TEST(formats::first_characters("\xc3\xa9\xc3\xa9", 1) == "\xc3\xa9");
  BOOST_TEST(formats::first_characters("ab", 0).empty());
  BOOST_TEST(formats::first_characters("ab", 3) == "ab");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
