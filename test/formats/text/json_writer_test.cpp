#include "formats/text/json_writer.h"

#include "test/support/checks.h"

namespace pipex::test {

BOOST_AUTO_TEST_SUITE(json_writer_test)

BOOST_AUTO_TEST_CASE(values_of_every_kind_are_written_and_texts_stay_text) {
  formats::JsonWriter json;
  json.begin_object().field("a\"", "\\\n\xff").field("b", true).field("c", nullptr).field("d", -3);
  json.field("e", formats::RawJson{"1.50"}).key("f").list(std::array{0.25, 2.0}).end_object();
  BOOST_TEST(json.take() ==
             R"({"a\"":"\\\\x0a\\xff","b":true,"c":null,"d":-3,"e":1.50,"f":[0.25,2]})");
  BOOST_TEST(json.take() == "");
}

BOOST_AUTO_TEST_CASE(gaps_and_line_breaks_follow_separators_but_not_those_in_texts) {
  formats::JsonWriter json(" ");
  json.begin_array().break_line(1).begin_object().field(",", ":,").field("b", 2).end_object();
  json.break_line(2).value(3).value(4).end_array();
  BOOST_TEST(json.take() == "[\n {\",\": \":,\", \"b\": 2},\n  3, 4]");
}

BOOST_AUTO_TEST_CASE(a_number_that_json_lacks_is_null) {
  using Limits = std::numeric_limits<double>;
  BOOST_TEST(formats::JsonWriter()
                 .list(std::array{0.5, Limits::quiet_NaN(), -Limits::infinity()})
                 .take() == "[0.5,null,null]");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
