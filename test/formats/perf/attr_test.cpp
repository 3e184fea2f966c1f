#include "formats/perf/attr.h"

#include "test/support/checks.h"

#include <fmt/core.h>

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(attr_test)

using formats::Attr;
using formats::FieldWriter;
using Flag = Attr::Flag;
namespace field = formats::field;

namespace {
Attr decoded(Bytes bytes, bool foreign = false) {
  formats::FieldReader reader(bytes, 24);
  return Attr::decode(reader, foreign);
}

// As perf opens an event that is given no modifiers.
Attr plain(u32 type, u64 config) {
  return Attr().set(Attr::kType, type).set(Attr::kConfig, config).set(Flag::exclude_guest, true);
}
}  // namespace

BOOST_AUTO_TEST_CASE(fields_and_bit_fields_are_read_in_either_byte_order) {
  for (const bool foreign : {false, true}) {
    // inherit, a precise_ip of 2, and sample_id_all.
    const u64 flags = foreign != formats::kHostIsBigEndian ? 0x4001200000000000 : 0x50002;
    FieldWriter out(foreign);
    out.put(4).put(128).put(u64{0x1c2}).put(u64{999}).put(u64{7}).put(u64{12}).put(flags);
    out.put_zeros(32).put(u64{0x1c0}).put(8192).put(-1).put(u64{5}).put_zeros(24);
    const Attr attr = decoded(out.bytes(), foreign);
    BOOST_TEST(attr.get(Attr::kType) == 4U);
    BOOST_TEST(attr.get(Attr::kConfig) == 0x1c2U);
    BOOST_TEST(attr.get(Attr::kPeriod) == 999U);
    BOOST_TEST(attr.get(Attr::kReadFormat) == 12U);
    BOOST_TEST(attr.get(Attr::kUserRegisters) == 0x1c0U);
    BOOST_TEST(attr.get(Attr::kStackSize) == 8192U);
    BOOST_TEST(attr.get(Attr::kClock) == -1);
    BOOST_TEST(attr.get(Attr::kInterruptRegisters) == 5U);
    BOOST_TEST(attr.flag_bits(0, 15) == (formats::kHostIsBigEndian ? 0x2000U : 2U));
    BOOST_TEST(attr.flag_bits(15, 2) == 2U);
    BOOST_TEST(attr.has(Flag::sample_id_all));
  }
}

BOOST_AUTO_TEST_CASE(an_old_attr_is_padded_and_takes_only_its_own_bytes) {
  for (const u32 stated : {0U, 64U}) {
    const Buffer bytes = FieldWriter()
                             .put(1)
                             .put(stated)
                             .put_zeros(56)
                             .put_bytes(formats::as_bytes(noise(64)))
                             .take();
    formats::FieldReader reader(bytes);
    const Attr attr = Attr::decode(reader, false);
    BOOST_TEST(reader.position() == 64U);
    BOOST_TEST(attr.get(Attr::kSize) == 128U);
    BOOST_TEST(attr.get(Attr::kBranchType) == 0U);
  }
}

BOOST_AUTO_TEST_CASE(a_newer_tail_is_needed_only_as_far_as_it_is_set) {
  const Attr attr =
      decoded(FieldWriter().put(1).put(152).put_zeros(120).put(u64{9}).put_zeros(16).bytes());
  BOOST_TEST(attr.bytes().size() == 152U);
  BOOST_TEST(attr.needed_size() == 136U);
  BOOST_TEST(attr.resized(136).get(Attr::kSize) == 136U);
  BOOST_TEST(attr.resized(136).get(Attr::Field<u64>{128}) == 9U);
  BOOST_TEST(Attr().resized(160).needed_size() == 128U);
}

BOOST_AUTO_TEST_CASE(an_impossible_size_is_damage) {
  const auto problem = [](u32 size) {
    return thrown_by([size] { decoded(FieldWriter().put(1).put(size).put_zeros(64).bytes()); });
  };
  BOOST_TEST(problem(63) == "byte 24: an attr of 63 bytes is outside the limits of 64 and 4096");
  BOOST_TEST(problem(4097) ==
             "byte 24: an attr of 4097 bytes is outside the limits of 64 and 4096");
  BOOST_TEST(problem(4096) == "byte 24: record too short for its attr");
}

BOOST_AUTO_TEST_CASE(unwinding_trades_dumps_for_callchains_and_leaves_lone_registers) {
  Attr attr;
  attr.set(Attr::kSampleType, field::kIp | field::kRegsUser).set(Attr::kUserRegisters, 7);
  BOOST_TEST(string_of(attr.unwound().bytes()) == string_of(attr.bytes()));
  attr.set(Attr::kSampleType, field::kIp | field::kRegsUser | field::kStackUser)
      .set(Attr::kStackSize, 8192)
      .set(Flag::exclude_user_callchain, true);
  BOOST_TEST(string_of(attr.unwound().bytes()) ==
             string_of(Attr().set(Attr::kSampleType, field::kIp | field::kCallchain).bytes()));
}

BOOST_AUTO_TEST_CASE(events_are_named_as_perf_names_them) {
  BOOST_TEST(plain(0, 1).default_name() == "instructions");
  BOOST_TEST(plain(0, u64{8} << 32).default_name() == "cycles");
  BOOST_TEST(plain(1, 2).default_name() == "page-faults");
  BOOST_TEST(plain(3, 0x00002).default_name() == "LLC-loads");
  BOOST_TEST(plain(3, 0x10103).default_name() == "dTLB-store-misses");
  BOOST_TEST(plain(4, 0x1c2).default_name() == "raw 0x1c2");
  BOOST_TEST(plain(5, 0).set(Attr::kConfig1, 0x1000).default_name() == "mem:0x1000");
  BOOST_TEST(plain(2, 316).default_name() == "tracepoint 316");
  BOOST_TEST(plain(0, 10).default_name() == "type 0 config 0xa");
  BOOST_TEST(plain(3, 7).default_name() == "type 3 config 0x7");
}

BOOST_AUTO_TEST_CASE(modifiers_name_what_is_counted) {
  BOOST_TEST(Attr().default_name() == "cycles:HG");
  BOOST_TEST(Attr().set(Flag::exclude_host, true).default_name() == "cycles:G");
  BOOST_TEST(Attr().set(Flag::exclude_user, true).default_name() == "cycles:kh");
  BOOST_TEST(plain(0, 0)
                 .set(Flag::exclude_kernel, true)
                 .set(Flag::exclude_hypervisor, true)
                 .default_name() == "cycles:uH");
  BOOST_TEST(
      Attr()
          .set(Attr::kFlags, u64{3} << formats::bit_field_shift(15, 2, formats::kHostIsBigEndian))
          .default_name() == "cycles:ppp");
}

BOOST_AUTO_TEST_CASE(software_events_are_told_by_kind) {
  std::string kinds;
  for (u64 config = 0; config < 10; ++config) {
    const Attr attr = plain(1, config);
    kinds += attr.is_clock() ? 'c' : attr.is_page_fault() ? 'f' : attr.is_dummy() ? 'd' : '-';
  }
  BOOST_TEST(kinds == "ccf--ff--d");
  BOOST_TEST(!plain(0, 0).is_clock());
}

BOOST_AUTO_TEST_CASE(a_generic_event_is_found_by_each_of_its_names) {
  std::string found;
  for (const char* name : {"cpu-clock", "faults", "cs", "migrations", "cgroup-switches",
                           "cpu-cycles", "branch-instructions", "idle-cycles-frontend",
                           "idle-cycles-backend", "ref-cycles", "clock"}) {
    const auto event = formats::generic_event_named(name);
    found += event ? fmt::format("{}:{} ", event->type, event->config) : "none";
  }
  BOOST_TEST(found == "1:0 1:2 1:3 1:4 1:11 0:0 0:4 0:7 0:8 0:9 none");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
