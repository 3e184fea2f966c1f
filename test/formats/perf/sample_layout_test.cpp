#include "formats/perf/sample_layout.h"

#include "test/support/checks.h"

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(sample_layout_test)

namespace {
using formats::Attr;
using formats::FieldWriter;
namespace field = formats::field;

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

BOOST_AUTO_TEST_CASE(absent_fields_have_neutral_values_and_the_attrs_period) {
  const formats::SampleLayout layout(
      Attr().set(Attr::kSampleType, field::kIp).set(Attr::kPeriod, 4000));
  const Buffer sample = record_of({5});
  const auto id = layout.sample_id(sample.data());
  BOOST_TEST(spaced(std::vector{id.pid, id.tid, id.cpu}) == "-1 -1 -1");
  BOOST_TEST(id.time == 0U);
  BOOST_TEST(layout.period(sample.data()) == 4000U);
  BOOST_TEST(layout.callchain(sample).empty());
  BOOST_TEST(thrown_by([&] { layout.check(record_of({}), 8); }) ==
             "byte 8: record too short for its sample fields");
}

BOOST_AUTO_TEST_CASE(times_lie_before_a_groups_values_but_inside_a_lone_one) {
  const auto counters = [](u64 format, const std::vector<u64>& words) {
    const Buffer sample = record_of(words);
    const auto values =
        formats::SampleLayout(
            Attr().set(Attr::kSampleType, field::kRead).set(Attr::kReadFormat, format))
            .tail(sample)
            .counters;
    std::vector<u64> found;
    for (std::size_t i = 0; i < values.size(); ++i)
      found.insert(found.end(), {values.value(i), values.id(i)});
    return spaced(found);
  };
  BOOST_TEST(counters(0, {10}) == "10 0");
  BOOST_TEST(counters(23, {10, 98, 99, 1, 97}) == "10 1");
  BOOST_TEST(counters(31, {2, 98, 99, 10, 1, 97, 20, 2, 97}) == "10 1 20 2");
}

BOOST_AUTO_TEST_CASE(a_dump_cannot_use_more_than_its_size) {
  const formats::SampleLayout layout(Attr().set(Attr::kSampleType, field::kStackUser));
  BOOST_TEST(thrown_by([&] {
               layout.check(record_of({8, 0, 9}), 8);
             }) == "byte 8: a stack dump uses more bytes than it has");
}

BOOST_AUTO_TEST_CASE(a_foreign_sample_keeps_its_pairs_in_order_and_its_branch_flags) {
  const formats::SampleLayout layout(
      Attr().set(Attr::kSampleType, field::kTid | field::kCpu | field::kBranchStack));
  // Mispredicted, after five cycles, as the other byte order lays out bit-fields.
  const u64 flags = formats::kHostIsBigEndian ? 0x51 : 0x8000500000000000;
  Buffer sample = FieldWriter(true)
                      .put_zeros(8)
                      .put(7)
                      .put(70)
                      .put(3)
                      .put(0)
                      .put(u64{1})
                      .put(u64{10})
                      .put(u64{20})
                      .put(flags)
                      .take();
  layout.convert(sample, 0);
  const auto id = layout.sample_id(sample.data());
  BOOST_TEST(spaced(std::vector{id.pid, id.tid, id.cpu}) == "7 70 3");
  const auto branch = layout.tail(sample).branches[0];
  BOOST_TEST(spaced(std::vector{branch.from, branch.to, branch.cycles()}) == "10 20 5");
  BOOST_TEST((branch.mispredicted() && !branch.predicted()));
}

BOOST_AUTO_TEST_CASE(a_trailer_is_read_converted_and_written) {
  Attr attr;
  attr.set(Attr::kSampleType,
           field::kIp | field::kTid | field::kTime | field::kId | field::kStreamId | field::kCpu);
  BOOST_TEST(formats::SampleLayout(attr).encode_trailer({}).empty());
  const formats::SampleLayout layout(attr.set(Attr::Flag::sample_id_all, true));
  const auto trailer = [](bool foreign) {
    return FieldWriter(foreign)
        .put(7)
        .put(70)
        .put(u64{100})
        .put(u64{2})
        .put(u64{4})
        .put(3)
        .put(0)
        .take();
  };
  Buffer record = trailer(true);
  layout.convert_trailer(record);
  const auto id = layout.trailer(record);
  BOOST_TEST(spaced(std::vector{id.pid, id.tid, id.cpu}) == "7 70 3");
  BOOST_TEST(spaced(std::vector{id.time, id.id, id.stream_id}) == "100 2 4");
  BOOST_TEST((layout.encode_trailer(id) == trailer(false)));
  BOOST_TEST(layout.id_offset_from_end() == 24U);
}

BOOST_AUTO_TEST_CASE(a_new_callchain_keeps_the_other_fields_and_fits_a_record) {
  const formats::SampleLayout layout(Attr()
                                         .set(Attr::kSampleType, field::kIp | field::kCallchain |
                                                                     field::kRegsUser |
                                                                     field::kWeight)
                                         .set(Attr::kUserRegisters, 1));
  const auto replaced = [&](const std::vector<u64>& chain, bool drop_dump) {
    Buffer target;
    layout.replace_callchain(
        record_of({5, 1, 6, 2, 7, 8}), chain,
        drop_dump ? formats::SampleLayout::Dump::dropped : formats::SampleLayout::Dump::kept,
        target);
    BOOST_TEST(formats::load<u16>(&target[6]) == target.size());
    return spaced(formats::Words(&target[8], target.size() / 8 - 1));
  };
  BOOST_TEST(replaced({30, 40}, false) == "5 2 30 40 2 7 8");
  BOOST_TEST(replaced({30, 40}, true) == "5 2 30 40 8");
  const std::string cut = replaced(std::vector<u64>(9000), true);
  BOOST_TEST((cut.starts_with("5 8187 0 ") && cut.ends_with(" 0 8")));
}

BOOST_AUTO_TEST_CASE(markers_set_the_mode_and_a_cookie_is_no_frame) {
  namespace context = formats::context;
  const std::vector<u64> chain{1,
                               context::kHypervisor,
                               2,
                               context::kKernel,
                               3,
                               4,
                               context::kGuest,
                               context::kGuestKernel,
                               5,
                               context::kGuestUser,
                               6,
                               context::kUser,
                               7,
                               context::kUserDeferred,
                               8};
  std::string seen;
  formats::for_each_frame(formats::Words(chain), formats::CpuMode::user,
                          [&](u64 address, formats::CpuMode mode, bool is_return) {
                            seen += std::to_string(address) + "?kuhKU"[static_cast<u8>(mode)] +
                                    (is_return ? "r " : " ");
                          });
  BOOST_TEST(seen == "1u 2h 3k 4kr 5K 6U 7u ");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
