#include "formats/perf/tracepoints.h"

#include "test/support/checks.h"
#include "test/support/tracing_data.h"

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(tracepoints_test)

using formats::FieldWriter;

namespace {
Buffer demo_formats(bool foreign = false) {
  return tracing_data_of(
      {tracepoint_format("count", 1, "\tfield:int value;\toffset:8;\tsize:4;\tsigned:1;\n",
                         "\"value=%d\", REC->value"),
       tracepoint_format("open", 2,
                         "\tfield:__data_loc char[] path;\toffset:8;\tsize:4;\tsigned:0;\n",
                         "\"path=%s\", __get_str(path)"),
       tracepoint_format("call", 3, "\tfield:void * target;\toffset:8;\tsize:8;\tsigned:0;\n",
                         "\"%pS\", REC->target"),
       "broken\nID: 4\n", "name: unnumbered\n"},
      foreign);
}

FieldWriter raw_of(u16 id, bool foreign = false) {
  return FieldWriter(foreign).put(id).put_zeros(6);
}

std::string described(u64 id, const FieldWriter& raw, bool foreign = false) {
  return formats::Tracepoints(demo_formats(foreign), 0).describe(id, raw.bytes(), [](u64& address) {
    if (address >> 8 != 0x10) return "";
    address = 0x1000;
    return "schedule";
  });
}
}  // namespace

BOOST_AUTO_TEST_CASE(formats_are_named_by_system_and_found_by_id) {
  const formats::Tracepoints tracepoints(demo_formats(), 0);
  BOOST_TEST(tracepoints.name(2) == "demo:open");
  BOOST_TEST(tracepoints.name(5).empty());
}

BOOST_AUTO_TEST_CASE(fields_print_by_their_format_in_either_byte_order) {
  for (const bool foreign : {false, true}) {
    BOOST_TEST(described(1, raw_of(1, foreign).put(300), foreign) == "value=300");
    BOOST_TEST(described(2, raw_of(2, foreign).put(4 << 16 | 12).put_name("/ab"), foreign) ==
               "path=/ab");
  }
}

BOOST_AUTO_TEST_CASE(a_code_address_is_named_if_it_can_be) {
  BOOST_TEST(described(3, raw_of(3).put(u64{0x1010})) == "schedule+0x10");
  BOOST_TEST(described(3, raw_of(3).put(u64{0x2010})) == "0x2010");
}

BOOST_AUTO_TEST_CASE(a_sample_that_does_not_fit_its_format_says_so) {
  BOOST_TEST(described(5, raw_of(5)) == "[no format]");
  BOOST_TEST(described(4, raw_of(4)) == "[unreadable format]");
  BOOST_TEST(described(1, raw_of(1).put(u16{0})) == "[fields cut short]");
  BOOST_TEST(described(2, raw_of(2).put(5 << 16 | 12).put_name("/ab")) == "[fields cut short]");
  BOOST_TEST(described(1, raw_of(2).put(0)) == "[fields of another event]");
}

BOOST_AUTO_TEST_CASE(wrong_or_cut_tracing_data_is_damage) {
  BOOST_TEST(thrown_by([] { return formats::Tracepoints(Buffer(64), 8); }) ==
             "byte 8: the tracepoint formats do not start with the expected magic number");
  const Buffer whole = demo_formats();
  for (std::size_t size = 0; size < whole.size(); size += 7) {
    BOOST_TEST(thrown_by([&] {
                 return formats::Tracepoints(Bytes(whole).first(size), 8);
               }).starts_with("byte 8: record too short for its "),
               size);
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
