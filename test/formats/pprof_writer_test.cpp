#include "formats/pprof_writer.h"

#include <fmt/core.h>

#include "formats/compression/inflate.h"
#include "test/support/checks.h"

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(pprof_writer_test)

using formats::PprofWriter;

namespace {
// Field numbers are profile.proto's: a tag is eight times the number, plus two for a length.
constexpr const char* kEmptyEnding = "5a 04 08 00 10 00 60 00 48 00 50 00";

Buffer unpacked_pprof(const Buffer& packed) {
  Buffer whole;
  formats::PackedFileReader reader(formats::Packing::zlib, [&whole](Bytes piece) {
    whole.insert(whole.end(), piece.begin(), piece.end());
  });
  reader.feed(packed);
  reader.finish();
  return whole;
}

std::string unpacked_hex(const Buffer& packed) {
  std::string text;
  for (const std::byte byte : unpacked_pprof(packed))
    text += fmt::format("{}{:02x}", text.empty() ? "" : " ", std::to_integer<unsigned>(byte));
  return text;
}
}  // namespace

struct Written {
  std::string message() {
    writer.finish({0, 0}, 0, 0, 0);
    const std::string text = unpacked_hex(packed);
    return text.substr(0, text.rfind(kEmptyEnding) - 1);
  }
  Buffer packed;
  PprofWriter writer{
      [this](Bytes bytes) { packed.insert(packed.end(), bytes.begin(), bytes.end()); }};
};

BOOST_FIXTURE_TEST_CASE(texts_are_numbered_from_the_empty_one, Written) {
  BOOST_TEST(writer.add_text("") == 0U);
  BOOST_TEST(writer.add_text("ab") == 1U);
  writer.add_sample_type({1, 2});
  BOOST_TEST(message() == "32 00 32 02 61 62 0a 04 08 01 10 02");
}

BOOST_FIXTURE_TEST_CASE(a_sample_packs_its_lists_and_a_label_has_one_kind_of_value, Written) {
  writer.add_sample(std::vector<u64>{1, 2}, std::vector<u64>{300},
                    std::vector<PprofWriter::Label>{{3, 4, 0}, {5, 0, 7}});
  BOOST_TEST(message() == "12 14 0a 02 01 02 12 02 ac 02 1a 04 08 03 10 04 1a 04 08 05 18 07");
}

BOOST_FIXTURE_TEST_CASE(a_mapping_spans_all_offsets_and_says_what_is_known, Written) {
  writer.add_mapping({1, 2, 3, false});
  BOOST_TEST(message() ==
             "1a 19 08 01 18 ff ff ff ff ff ff ff ff ff 01 28 02 30 03 38 01 40 00 48 00 50 00");
}

BOOST_FIXTURE_TEST_CASE(a_location_keeps_the_order_of_its_lines, Written) {
  writer.add_location(1, 2, 3, std::vector<PprofWriter::Line>{{4, 5}, {6, 7}});
  writer.add_function(4, 8, 9);
  BOOST_TEST(message() ==
             "22 12 08 01 10 02 18 03 22 04 08 04 10 05 22 04 08 06 10 07 "
             "2a 06 08 04 10 08 20 09");
}

BOOST_FIXTURE_TEST_CASE(the_ending_holds_the_period_and_the_times, Written) {
  writer.finish({1, 2}, 3, 4, 5);
  BOOST_TEST(unpacked_hex(packed) == "5a 04 08 01 10 02 60 03 48 04 50 05");
}

BOOST_FIXTURE_TEST_CASE(a_large_profile_is_streamed_and_loses_nothing, Written) {
  const std::string text = noise(100'000);
  for (int i = 0; i < 3; ++i) writer.add_text(text);
  BOOST_TEST(packed.size() > 100'000U);
  writer.finish({0, 0}, 0, 0, 0);
  const std::string entry = "\x32\xa0\x8d\x06" + text;
  const std::string whole = string_of(unpacked_pprof(packed));
  BOOST_TEST(whole.starts_with(entry + entry + entry));
  BOOST_TEST(whole.size() == 300'024U);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
