#include "formats/field_reader.h"

#include "test/support/checks.h"

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(field_reader_test)

using formats::FieldReader;
using formats::FieldWriter;

BOOST_AUTO_TEST_CASE(numbers_are_read_in_the_stated_byte_order) {
  const Bytes bytes = formats::as_bytes("\x01\x02\x03\x04\x05\x06");
  FieldReader big(bytes, 0, !formats::kHostIsBigEndian);
  BOOST_TEST(big.read<u16>("first") == 0x0102U);
  BOOST_TEST(big.read<u32>("second") == 0x03040506U);
  BOOST_TEST(FieldReader(bytes, 0, formats::kHostIsBigEndian).read<u32>("first") == 0x04030201U);
}

BOOST_AUTO_TEST_CASE(an_overrun_names_the_record_and_the_field) {
  FieldReader reader(formats::as_bytes("fifteen letters"), 40);
  BOOST_TEST(thrown_by([&] { reader.take(16, "name"); }) ==
             "byte 40: record too short for its name");
  BOOST_TEST(thrown_by([&] { reader.words(1, "pairs", 2); }) ==
             "byte 40: record too short for its pairs");
  BOOST_TEST(thrown_by([&] { reader.words(u64{1} << 61, "list"); }) ==
             "byte 40: record too short for its list");
  BOOST_TEST(thrown_by([&] { reader.terminated_text("path"); }) ==
             "byte 40: record too short for its path");
  BOOST_TEST(reader.remaining() == 15U);
}

BOOST_AUTO_TEST_CASE(texts_take_their_terminator_or_padding_along) {
  const Buffer bytes = FieldWriter().put_name("1234567").put_sized_text("next").put(u8{9}).take();
  FieldReader reader(bytes);
  BOOST_TEST(reader.terminated_text("first") == "1234567");
  BOOST_TEST(reader.sized_text("second") == "next");
  BOOST_TEST(reader.position() == 76U);
}

BOOST_AUTO_TEST_CASE(a_converting_reader_swaps_what_it_reads_until_told_to_stop) {
  Buffer bytes = buffer_of("ab12345678textcd");
  auto reader = FieldReader::converting(bytes, 0);
  reader.read<u16>("number");
  reader.words(1, "words");
  reader.take(4, "text");
  reader.stop_converting();
  reader.read<u16>("number");
  BOOST_TEST(string_of(bytes) == "ba87654321textcd");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
