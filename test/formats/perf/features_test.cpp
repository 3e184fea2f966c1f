#include "formats/perf/features.h"

#include "formats/perf/records.h"
#include "test/support/checks.h"

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(features_test)

using formats::Attr;
using formats::FieldWriter;

namespace {
Buffer described_event(u32 attr_size, bool foreign) {
  FieldWriter out(foreign);
  out.put(1).put(attr_size).put(4).put(attr_size).put_zeros(attr_size - 8);
  return out.put(2).put_sized_text("cycles:u").put(u64{11}).put(u64{12}).take();
}

// Tables give their entries no type.
Buffer table_entry(const char* path, bool foreign = false) {
  return framed(
      {}, 2,
      FieldWriter(foreign).put(42).put_bytes(formats::as_bytes("abc")).put_zeros(21).put_name(path),
      foreign);
}
}  // namespace

BOOST_AUTO_TEST_CASE(features_have_perfs_names) {
  BOOST_TEST(formats::feature_name(3) == "HOSTNAME");
  BOOST_TEST(formats::feature_name(31) == "PMU_CAPS");
  BOOST_TEST(formats::feature_name(35) == "unknown");
}

BOOST_AUTO_TEST_CASE(a_text_may_be_left_out_but_not_cut_short) {
  BOOST_TEST(formats::decode_text_feature(FieldWriter().put_sized_text("6.1").bytes()) == "6.1");
  BOOST_TEST(formats::decode_text_feature({}).empty());
  BOOST_TEST(thrown_by([] {
               formats::decode_text_feature(FieldWriter().put(64).put(0).bytes(), 8);
             }) == "byte 8: record too short for its text");
  BOOST_TEST((formats::decode_text_list(
                  FieldWriter().put(2).put_sized_text("perf").put_sized_text("").bytes()) ==
              std::vector<std::string>{"perf", ""}));
}

BOOST_AUTO_TEST_CASE(event_descriptions_are_read_in_either_byte_order_and_at_any_size) {
  for (const bool foreign : {false, true}) {
    const auto events =
        formats::decode_event_descriptions(described_event(72, foreign), 0, foreign);
    BOOST_REQUIRE(events.size() == 1U);
    BOOST_TEST(events[0].attr.get(Attr::kType) == 4U);
    BOOST_TEST(events[0].name == "cycles:u");
    BOOST_TEST(spaced(events[0].ids) == "11 12");
  }
}

BOOST_AUTO_TEST_CASE(event_descriptions_are_written_in_perfs_layout) {
  BOOST_TEST(
      (formats::encode_event_descriptions({{Attr().set(Attr::kType, 4), "cycles:u", {11, 12}}}) ==
       described_event(128, false)));
  BOOST_TEST((formats::encode_event_descriptions({}) == FieldWriter().put(0).put(128).take()));
}

BOOST_AUTO_TEST_CASE(a_group_has_a_name_a_leader_and_a_size) {
  const auto groups =
      formats::decode_groups(FieldWriter().put(1).put_sized_text("pair").put(3).put(2).bytes());
  BOOST_REQUIRE(groups.size() == 1U);
  BOOST_TEST(groups[0].name == "pair");
  BOOST_TEST(groups[0].leader == 3U);
  BOOST_TEST(groups[0].size == 2U);
}

BOOST_AUTO_TEST_CASE(counts_past_the_limit_are_refused_at_once) {
  const Buffer body = FieldWriter().put(16385).put(128).take();
  BOOST_TEST(thrown_by([&] { formats::decode_event_descriptions(body, 8, false); }) ==
             "byte 8: more events are described than the limit of 16384");
  BOOST_TEST(thrown_by([&] { formats::decode_groups(body, 8); }) ==
             "byte 8: more groups are described than the limit of 16384");
}

BOOST_AUTO_TEST_CASE(the_build_id_table_becomes_records) {
  for (const bool foreign : {false, true}) {
    Buffer table = FieldWriter()
                       .put_bytes(table_entry("/a", foreign))
                       .put_bytes(table_entry("/b", foreign))
                       .take();
    const auto records = formats::decode_build_id_table(table, 0, foreign);
    BOOST_REQUIRE(records.size() == 2U);
    BOOST_TEST(formats::load<u32>(records[1].data()) == 67U);
    const auto second = formats::BuildIdRecord::decode(records[1]);
    BOOST_TEST(second.machine == 42);
    BOOST_TEST(second.id.hex() == "616263" + std::string(34, '0'));
    BOOST_TEST(second.path == "/b");
  }
}

BOOST_AUTO_TEST_CASE(damage_in_the_table_is_placed_at_its_entry) {
  const auto problem = [](const FieldWriter& rest) {
    Buffer table = FieldWriter().put_bytes(table_entry("/a")).put_bytes(rest.bytes()).take();
    return thrown_by([&] { formats::decode_build_id_table(table, 100, false); });
  };
  BOOST_TEST(problem(FieldWriter().put(0)) == "byte 140: the build-id table is cut short");
  for (const u16 size : {u16{0}, u16{9}})
    BOOST_TEST(problem(FieldWriter().put_zeros(6).put(size)) ==
               "byte 140: a build-id entry has an impossible size");
}

BOOST_AUTO_TEST_CASE(the_compression_feature_names_zstd_its_level_and_its_block) {
  BOOST_TEST((formats::encode_compression_feature(3, 4096) ==
              FieldWriter().put(0).put(1).put(3).put(0).put(4096).take()));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
