#include "formats/perf/byte_order.h"

#include "formats/text/lines.h"
#include "test/support/checks.h"

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(byte_order_test)

using formats::FieldWriter;
using formats::RecordType;
namespace feature = formats::feature;

namespace {
// Words such as "u32" are numbers with distinct bytes, "u32=2" has that value, "text" is sized
// text, and any other stands for its own letters.
FieldWriter written(std::string_view fields, bool foreign) {
  FieldWriter out(foreign);
  for (const auto word : formats::split(fields, " ")) {
    const u64 value = word.size() > 4 && word[3] == '=' ? std::stoull(std::string(word.substr(4)))
                                                        : 0x0807060504030201 + out.size();
    if (word.starts_with("u16")) {
      out.put(static_cast<u16>(value));
    } else if (word.starts_with("u32")) {
      out.put(static_cast<u32>(value));
    } else if (word.starts_with("u64")) {
      out.put(value);
    } else if (word == "text") {
      out.put_sized_text("some text");
    } else {
      out.put_bytes(formats::as_bytes(word));
    }
  }
  return out;
}

bool converts(RecordType type, std::string_view fields, u16 misc = 2) {
  Buffer record = framed(type, misc, written(fields, true), true);
  formats::convert_record_header(record);
  formats::convert_record_body(type, record, 16);
  return record == framed(type, misc, written(fields, false));
}

bool converts(u32 number, std::string_view fields) {
  Buffer body = written(fields, true).take();
  return formats::convert_feature(number, body, 16) && body == written(fields, false).take();
}
}  // namespace

BOOST_AUTO_TEST_CASE(the_kernels_records_have_numbers_swapped_and_texts_kept) {
  BOOST_TEST(converts(RecordType::mmap, "u32 u32 u64 u64 u64 /bin/app"));
  BOOST_TEST(converts(RecordType::mmap2, "u32 u32 u64 u64 u64 u32 u32 u64 u64 u32 u32 /bin/app"));
  BOOST_TEST(converts(RecordType::mmap2,
                      "u32 u32 u64 u64 u64 size0123456789abcdefghij u32 u32 /bin/app",
                      formats::misc::kMmapBuildId));
  BOOST_TEST(converts(RecordType::comm, "u32 u32 commands"));
  BOOST_TEST(converts(RecordType::exit, "u32 u32 u32 u32 u64"));
  BOOST_TEST(converts(RecordType::lost, "u64 u64"));
  BOOST_TEST(converts(RecordType::throttle, "u64 u64 u64"));
  BOOST_TEST(converts(RecordType::context_switch_cpu_wide, "u32 u32"));
  BOOST_TEST(converts(RecordType::namespaces, "u32 u32 u64=1 u64 u64"));
  BOOST_TEST(converts(RecordType::ksymbol, "u64 u32 u16 u16 bpf_prog"));
  BOOST_TEST(converts(RecordType::bpf_event, "u16 u16 u32 its_tag_"));
  BOOST_TEST(converts(RecordType::text_poke, "u64 u16 u16 code"));
  BOOST_TEST(converts(RecordType::cgroup, "u64 /a/group"));
  BOOST_TEST(converts(RecordType::callchain_deferred, "u64 u64=2 u64 u64"));
}

BOOST_AUTO_TEST_CASE(the_recorders_records_do_too) {
  BOOST_TEST(converts(RecordType::build_id, "u32 0123456789abcdefghijsize /bin/app"));
  BOOST_TEST(converts(RecordType::auxtrace, "u64 u64 u64 u32 u32 u32 u32"));
  BOOST_TEST(converts(RecordType::auxtrace_error, "u32 u32 u32 u32 u32 u32 u64 messages"));
  BOOST_TEST(converts(RecordType::thread_map, "u64=2 u64 sixteen_letters_ u64 sixteen_letters_"));
  BOOST_TEST(converts(RecordType::stat, "u64 u32 u32 u64 u64 u64"));
  BOOST_TEST(converts(RecordType::time_conv, "u64 u64 u64"));
  BOOST_TEST(converts(RecordType::time_conv, "u64 u64 u64 u64 u64 flagbits"));
  BOOST_TEST(converts(RecordType::unknown, "anything"));
}

BOOST_AUTO_TEST_CASE(cpu_maps_and_event_updates_go_by_their_kind) {
  BOOST_TEST(converts(RecordType::cpu_map, "u16=0 u16=2 u16 u16"));
  BOOST_TEST(converts(RecordType::cpu_map, "u16=1 u16=2 u16=4 u32 u32"));
  BOOST_TEST(converts(RecordType::cpu_map, "u16=1 u16=1 u16=8 pads u64"));
  BOOST_TEST(converts(RecordType::cpu_map, "u16=2 ab u16 u16"));
  BOOST_TEST(converts(RecordType::event_update, "u64=1 u64 u64"));
  BOOST_TEST(converts(RecordType::event_update, "u64=2 u64 its_name"));
  BOOST_TEST(converts(RecordType::event_update, "u64=3 u64 u16=0 u16=1 u16"));
}

BOOST_AUTO_TEST_CASE(features_are_converted_through_their_nested_lists) {
  BOOST_TEST(converts(feature::kTracingData, "states_its_own"));
  BOOST_TEST(converts(feature::kHostname, "text"));
  BOOST_TEST(converts(feature::kCpuCount, "u32 u32"));
  BOOST_TEST(converts(feature::kSampleTime, "u64 u64"));
  BOOST_TEST(converts(feature::kCommandLine, "u32=2 text text"));
  BOOST_TEST(converts(feature::kNumaTopology, "u32=1 u32 u64 u64 text"));
  BOOST_TEST(converts(feature::kPmuMappings, "u32=2 u32 text u32 text"));
  BOOST_TEST(converts(feature::kGroups, "u32=1 text u32 u32"));
  BOOST_TEST(converts(feature::kCache, "u32 u32=1 u32 u32 u32 u32 text text text"));
  BOOST_TEST(converts(feature::kHybridTopology, "u32=1 text text"));
  BOOST_TEST(
      converts(feature::kPmuCapabilities, "u32=2 u32=0 text u32=2 text text text text text"));
  BOOST_TEST(converts(feature::kClockData, "u32 u32 u64 u64"));
}

BOOST_AUTO_TEST_CASE(an_unknown_feature_is_left_as_it_is) {
  Buffer body = buffer_of("12345678");
  BOOST_TEST(!formats::convert_feature(40, body, 0));
  BOOST_TEST(string_of(body) == "12345678");
}

BOOST_AUTO_TEST_CASE(a_body_that_lacks_fields_is_damage) {
  BOOST_TEST(thrown_by([] { converts(RecordType::fork, "u32 u32"); }) ==
             "byte 16: record too short for its fields");
  BOOST_TEST(thrown_by([] { converts(feature::kCommandLine, "u32=4000000000 text"); }) ==
             "byte 16: record too short for its text");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
