#include <boost/test/unit_test.hpp>

#include "formats/field_writer.h"
#include "formats/perf/sample_layout.h"

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(sample_layout_test)

namespace {
using formats::Attr;

Buffer record_of(const std::vector<u64>& words) {
  return formats::FieldWriter().put(u64{0}).put_bytes(std::as_bytes(std::span(words))).take();
}
}  // namespace

BOOST_AUTO_TEST_CASE(every_field_is_found_in_its_order) {
  const formats::SampleLayout layout(
      Attr()
          .set(Attr::kSampleType, formats::field::kAllKnown & ~formats::field::kWeight)
          .set(Attr::kUserRegisters, 0b101)
          .set(Attr::kInterruptRegisters, 1));
  const u64 raw_size = formats::kHostIsBigEndian ? u64{4} << 32 : 4;
  const Buffer sample = record_of({1,
                                   2,
                                   0,
                                   4,
                                   5,
                                   1,
                                   7,
                                   0,
                                   9,
                                   /*read*/ 10,
                                   /*chain*/ 1,
                                   11,
                                   raw_size,
                                   /*branches*/ 1,
                                   12,
                                   13,
                                   0,
                                   /*registers*/ 2,
                                   14,
                                   15,
                                   /*stack*/ 16,
                                   0,
                                   0,
                                   8,
                                   /*weight*/ (u64{3} << 32) + 16,
                                   17,
                                   18,
                                   /*registers*/ 2,
                                   19,
                                   20,
                                   21,
                                   22,
                                   23,
                                   /*aux*/ 0});
  const auto tail = layout.tail(sample);
  BOOST_TEST(layout.ip(sample.data()) == 2U);
  BOOST_TEST(layout.period(sample.data()) == 9U);
  BOOST_TEST(layout.callchain(sample)[0] == 11U);
  BOOST_TEST(tail.branches[0].to == 13U);
  BOOST_TEST(tail.user_registers[2] == 15U);
  BOOST_TEST(tail.user_stack.size() == 8U);
  BOOST_TEST(tail.weight == 16U);
  BOOST_TEST(tail.instruction_latency == 3U);
  BOOST_TEST(tail.interrupt_registers[0] == 19U);
  BOOST_TEST(tail.code_page_size == 23U);
}

BOOST_AUTO_TEST_CASE(a_count_that_would_overflow_is_damage) {
  const formats::SampleLayout layout(Attr().set(Attr::kSampleType, formats::field::kCallchain));
  BOOST_CHECK_EXCEPTION(
      layout.check(record_of({u64{1} << 61, 5}), 96), formats::DecodeError, [](const auto& error) {
        return std::string(error.what()) == "byte 96: record too short for its callchain";
      });
}

BOOST_AUTO_TEST_CASE(an_empty_branch_stack_may_lack_its_index) {
  const formats::SampleLayout layout(
      Attr()
          .set(Attr::kSampleType, formats::field::kBranchStack | formats::field::kWeight)
          .set(Attr::kBranchType, formats::branch_type::kHardwareIndex));
  BOOST_TEST(layout.tail(record_of({0, 77})).weight == 77U);
  BOOST_TEST(layout.tail(record_of({0, 5, 77})).weight == 77U);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
