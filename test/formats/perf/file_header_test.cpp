#include "formats/perf/file_header.h"

#include "test/support/checks.h"

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(file_header_test)

using formats::FieldWriter;
using formats::FileHeader;
using formats::Preamble;

namespace {
FieldWriter preamble_of(u64 size, bool foreign = false) {
  return FieldWriter(foreign).put(u64{0x32454c4946524550}).put(size);
}

FieldWriter before_bitmap(u64 size, bool foreign = false) {
  FieldWriter out = preamble_of(size, foreign);
  for (const u64 word : {144, 200, 288, 500, 4000, 0, 0}) out.put(word);
  return out;
}

FileHeader decoded(const FieldWriter& header) {
  return FileHeader::decode(header.bytes(), Preamble::decode(header.bytes()));
}

std::string features_of(const FileHeader& header) {
  std::vector<std::size_t> numbers;
  for (std::size_t number = 0; number < header.features.size(); ++number) {
    if (header.features[number]) numbers.push_back(number);
  }
  return spaced(numbers);
}
}  // namespace

BOOST_AUTO_TEST_CASE(the_preamble_tells_format_and_byte_order) {
  for (const bool foreign : {false, true}) {
    BOOST_TEST(Preamble::decode(preamble_of(16, foreign).bytes()).foreign == foreign);
    BOOST_TEST(Preamble::decode(preamble_of(16, foreign).bytes()).is_pipe_format());
    BOOST_TEST(!Preamble::decode(preamble_of(104, foreign).bytes()).is_pipe_format());
  }
  BOOST_TEST((Preamble().encode() == preamble_of(16).take()));
}

BOOST_AUTO_TEST_CASE(other_data_is_named_for_what_it_seems) {
  const auto problem = [](std::string_view start) {
    return thrown_by<formats::UnusableFile>(
        [start] { Preamble::decode(formats::as_bytes(start)); });
  };
  BOOST_TEST(problem("") == "is empty");
  for (const char* magic : {"PERFFILE", "ELIFFREP"})
    BOOST_TEST(problem(magic) ==
               "is in version 1 of perf's format (before Linux 3.4), which pipex does not read");
  BOOST_TEST(problem("\177ELF") == "is not perf data but an ELF file");
  BOOST_TEST(problem("\x1f\x8b") ==
             "is not perf data but a gzip file; pipe it through zcat, unless it is a pprof file");
  BOOST_TEST(problem("\x28\xb5\x2f\xfd") ==
             "is not perf data but a zstd file; pipe it through zstdcat");
  BOOST_TEST(problem("Error: not permitted") ==
             "is not perf data; it starts with \"Error: not permi\"");
}

BOOST_AUTO_TEST_CASE(a_cut_or_impossible_header_is_damage) {
  BOOST_TEST(thrown_by([] { Preamble::decode(preamble_of(16).bytes().first(15)); }) ==
             "byte 15: the input ends inside its header");
  BOOST_TEST(thrown_by([] { decoded(before_bitmap(104)); }) ==
             "byte 72: the input ends inside its header");
  BOOST_TEST(thrown_by([] { decoded(preamble_of(71)); }) ==
             "byte 8: the header has an impossible size of 71");
  BOOST_TEST(thrown_by([] { decoded(preamble_of(4097)); }) ==
             "byte 8: the header has an impossible size of 4097");
}

BOOST_AUTO_TEST_CASE(a_header_is_read_in_either_byte_order_and_written_in_the_hosts) {
  const auto whole = [](bool foreign) {
    return before_bitmap(104, foreign).put(u64{8}).put(u64{1}).put(u64{0}).put(u64{1} << 63);
  };
  for (const bool foreign : {false, true}) {
    const FileHeader header = decoded(whole(foreign));
    BOOST_TEST(spaced(std::vector{header.attr_entry_size, header.attrs.offset, header.attrs.size,
                                  header.data.offset, header.data.size}) == "144 200 288 500 4000");
    BOOST_TEST(features_of(header) == "3 64 255");
    BOOST_TEST((header.encode() == whole(false).take()));
  }
}

BOOST_AUTO_TEST_CASE(the_oldest_header_has_no_features) {
  const FileHeader header = decoded(before_bitmap(72).put(~u64{0}).put_zeros(24));
  BOOST_TEST(header.data.size == 4000U);
  BOOST_TEST(header.features.none());
}

BOOST_AUTO_TEST_CASE(a_32_bit_big_endian_bitmap_is_told_by_the_host_name) {
  BOOST_TEST(features_of(decoded(
                 before_bitmap(104, !formats::kHostIsBigEndian).put(0x48).put(1).put_zeros(24))) ==
             "3 6 32");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
