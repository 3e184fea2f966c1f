#include "formats/jitdump.h"

#include "test/support/checks.h"

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(jitdump_test)

using formats::FieldWriter;
using formats::JitdumpHeader;
using formats::JitdumpRecord;

namespace {
Buffer dump_header(u32 size, u64 flags, bool foreign = false) {
  return FieldWriter(foreign).put(0x4a695444).put(1).put(size).put_zeros(20).put(flags).take();
}

JitdumpRecord decoded(u32 kind, const FieldWriter& body, bool foreign = false) {
  const Buffer bytes = FieldWriter(foreign)
                           .put(kind)
                           .put(static_cast<u32>(16 + body.size()))
                           .put(u64{77})
                           .put_bytes(body.bytes())
                           .take();
  auto record = JitdumpRecord::decode_header(bytes, foreign, 40);
  record.decode_body(bytes, foreign, 40);
  return record;
}

FieldWriter line_table(const std::vector<JitdumpRecord::Line>& lines) {
  FieldWriter body;
  body.put(u64{0x1000}).put(u64{lines.size()});
  for (const auto& line : lines)
    body.put(line.address)
        .put(line.number)
        .put(0)
        .put_bytes(formats::as_bytes(line.file))
        .put_zeros(1);
  return body;
}
}  // namespace

BOOST_AUTO_TEST_CASE(the_header_gives_byte_order_size_and_clock) {
  for (const bool foreign : {false, true}) {
    const auto header = JitdumpHeader::decode(dump_header(48, 1, foreign));
    BOOST_TEST(header.foreign == foreign);
    BOOST_TEST(header.size == 48U);
    BOOST_TEST(header.has_counter_times);
  }
  BOOST_TEST(!JitdumpHeader::decode(dump_header(40, 2)).has_counter_times);
}

BOOST_AUTO_TEST_CASE(impossible_headers_and_records_are_damage) {
  BOOST_TEST(thrown_by([] { JitdumpHeader::decode(Buffer(40)); }) == "byte 0: not a jitdump file");
  BOOST_TEST(thrown_by([] { JitdumpHeader::decode(dump_header(39, 0)); }) ==
             "byte 0: the header has an impossible size");
  BOOST_TEST(thrown_by([] {
               JitdumpRecord::decode_header(FieldWriter().put(0).put(15).put(u64{0}).bytes(), false,
                                            40);
             }) == "byte 40: a record has an impossible size");
  BOOST_TEST(thrown_by([] { decoded(0, FieldWriter().put_zeros(24)); }) ==
             "byte 40: record too short for its code size");
}

BOOST_AUTO_TEST_CASE(a_load_and_a_move_give_their_addresses_in_either_byte_order) {
  for (const bool foreign : {false, true}) {
    const auto load = decoded(0,
                              FieldWriter(foreign)
                                  .put_zeros(16)
                                  .put(u64{0x1000})
                                  .put(u64{64})
                                  .put(u64{1})
                                  .put_name("run"),
                              foreign);
    BOOST_TEST(spaced(std::vector<u64>{load.size, load.time, load.address, load.code_size}) ==
               "64 77 4096 64");
    BOOST_TEST(load.name == "run");
    const auto move = decoded(
        1, FieldWriter(foreign).put_zeros(16).put(u64{100}).put(u64{200}).put(u64{64}).put(u64{1}),
        foreign);
    BOOST_TEST(spaced(std::vector{move.old_address, move.address, move.code_size}) == "100 200 64");
  }
}

BOOST_AUTO_TEST_CASE(a_record_of_another_kind_is_only_measured) {
  const auto other = decoded(9, FieldWriter().put(u64{5}));
  BOOST_TEST(other.size == 24U);
  BOOST_TEST(other.address == 0U);
}

BOOST_AUTO_TEST_CASE(a_line_may_repeat_the_file_before_it) {
  const auto record = decoded(2, line_table({{0x1000, 3, "a.js"}, {0x1010, 4, "\xff"}}).pad_to(8));
  BOOST_REQUIRE(record.lines.size() == 2U);
  BOOST_TEST(record.lines[1].address == 0x1010U);
  BOOST_TEST(record.lines[1].number == 4U);
  BOOST_TEST(record.lines[1].file == "a.js");
}

BOOST_AUTO_TEST_CASE(lines_that_are_out_of_step_are_all_dropped) {
  BOOST_TEST(decoded(2, line_table({{0x1000, 3, "a.js"}, {0xfff, 4, "a.js"}})).lines.empty());
  BOOST_TEST(decoded(2, line_table({{0x1000, 3, "a.js"}, {0x1010, 4, "\x01"}})).lines.empty());
  BOOST_TEST(decoded(2, line_table({{0x1000, 3, "a.js"}, {0x1010, 4, "a.js"}}).put_zeros(16))
                 .lines.empty());
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
