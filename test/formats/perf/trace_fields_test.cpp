#include "formats/perf/trace_fields.h"
#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(trace_fields_test, Example)

BOOST_AUTO_TEST_CASE(a_value_is_read_as_its_kind_and_never_past_the_sample) {
  using Kind = formats::TraceField::Kind;
  using Place = formats::TraceField::Place;
  const std::string raw("\xfe\xff\0\0\x08\0\x03\0hi\0x", 12);
  const auto value = [&raw](const formats::TraceField& field) {
    return field.value_in(formats::as_bytes(raw)).value_or("none");
  };
  BOOST_TEST(value({"", 0, 2, Kind::signed_number}) == "-2");
  BOOST_TEST(value({"", 0, 1}) == "254");
  BOOST_TEST(value({"", 0, 4, Kind::pointer}) == "0xfffe");
  BOOST_TEST(value({"", 0, 3, Kind::bytes}) == "feff00");
  BOOST_TEST(value({"", 4, 4, Kind::text, Place::dynamic}) == "hi");
  BOOST_TEST(value({"", 4, 4, Kind::text, Place::relative}) == "none");
  BOOST_TEST(value({"", 8, 8}) == "none");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
