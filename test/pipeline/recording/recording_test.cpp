#include "pipeline/recording/recording.h"

#include "test/support/checks.h"
#include "test/support/tracing_data.h"

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(recording_test)

using formats::Attr;
using formats::FieldWriter;
namespace feature = formats::feature;
namespace field = formats::field;

struct Described {
  void add(u64 fields, const std::vector<u64>& ids, Attr attr = {}) {
    recording.add_event({attr.set(Attr::kSampleType, field::kIdentifier | fields), ids}, 0);
  }
  pipeline::MemoryBudget budget{32 * kMiB};
  pipeline::Recording recording{budget};
};

BOOST_FIXTURE_TEST_CASE(an_id_leads_to_its_event_and_zero_to_the_first, Described) {
  add(0, {11, 12});
  add(0, {21});
  BOOST_TEST(recording.event_of(12).value() == 0U);
  BOOST_TEST(recording.event_of(21).value() == 1U);
  BOOST_TEST(recording.event_of(0).value() == 0U);
  BOOST_TEST(!recording.event_of(22));
}

BOOST_FIXTURE_TEST_CASE(arm64_is_another_name_for_aarch64, Described) {
  recording.add_feature(feature::kArch, FieldWriter().put_sized_text("arm64").take(), 0);
  BOOST_TEST(recording.architecture() == "aarch64");
}

BOOST_FIXTURE_TEST_CASE(events_that_cannot_be_told_apart_are_damage, Described) {
  recording.add_event({Attr().set(Attr::kSampleType, field::kIp), {}}, 0);
  for (const u64 fields : {field::kIp | field::kId, field::kTid}) {
    BOOST_TEST(
        thrown_by([&] {
          recording.add_event({Attr().set(Attr::kSampleType, fields), {}}, 16);
        }) ==
        "byte 16: the events' samples have no ID at a common offset, so they cannot be told apart");
  }
  BOOST_TEST(recording.events().size() == 1U);
}

BOOST_FIXTURE_TEST_CASE(a_name_comes_from_an_update_a_description_a_tracepoint_or_the_attr,
                        Described) {
  add(0, {1}, Attr().set(Attr::kType, Attr::kTracepoint).set(Attr::kConfig, 5));
  BOOST_TEST(recording.event_name(0) == "tracepoint 5:HG");
  recording.add_feature(feature::kTracingData,
                        tracing_data_of({tracepoint_format("tick", 5, "", "\"\"")}), 0);
  BOOST_TEST(recording.event_name(0) == "demo:tick");
  const Buffer described =
      formats::encode_event_descriptions({{Attr(), "described", {}}, {Attr(), "surplus", {}}});
  recording.add_feature(feature::kEventDescriptions, described, 0);
  BOOST_TEST(recording.event_name(0) == "described");
  recording.rename_event(1, "updated");
  recording.rename_event(9, "of no event");
  recording.add_feature(feature::kEventDescriptions, described, 0);
  BOOST_TEST(recording.event_name(0) == "updated");
}

BOOST_FIXTURE_TEST_CASE(a_group_gives_its_members_a_leader, Described) {
  for (const u64 id : {1, 2, 3}) add(0, {id});
  const auto group = [](u32 leader, u32 size) {
    return FieldWriter().put(1).put_sized_text("{anon_group}").put(leader).put(size).take();
  };
  recording.add_feature(feature::kGroups, group(1, 2), 0);
  const auto& events = recording.events();
  BOOST_TEST(spaced(std::vector{events[0].leader, events[1].leader, events[2].leader}) == "0 1 1");
  BOOST_TEST(events[1].group_name == "anon group");
  for (const u32 size : {0U, 3U, ~0U})
    BOOST_TEST(thrown_by([&] { recording.add_feature(feature::kGroups, group(1, size), 8); }) ==
               "header feature GROUP_DESC: byte 8: a group names events that do not exist");
}

BOOST_FIXTURE_TEST_CASE(a_foreign_feature_is_converted_or_left_out, Described) {
  recording.origin.is_foreign = true;
  BOOST_TEST(
      recording.add_feature(feature::kArch, FieldWriter(true).put_sized_text("s390x").take(), 0));
  BOOST_TEST(recording.architecture() == "s390x");
  BOOST_TEST(recording.text_feature(feature::kArch) == "s390x");
  BOOST_TEST(!recording.add_feature(40, Buffer(8), 0));
  BOOST_TEST(recording.features().size() == 1U);
  BOOST_TEST(recording.text_feature(feature::kHostname).empty());
}

BOOST_FIXTURE_TEST_CASE(a_header_over_the_formats_limit_is_damage_and_one_over_the_budget_is_not,
                        Described) {
  BOOST_TEST(thrown_by([&] { recording.check_header_size(256 * kMiB + 1, 8); }) ==
             "byte 8: a part of the header has 268435457 bytes, over the limit of 256 MiB");
  BOOST_TEST(thrown_by<std::runtime_error>([&] { recording.check_header_size(20 * kMiB, 8); }) ==
             "the recording's header needs over 20 MiB, too much for a --memory-limit of 32 MiB; "
             "raise it to 200M");
}

BOOST_FIXTURE_TEST_CASE(an_id_index_may_give_ids_to_guests, Described) {
  add(0, {1, 2});
  FieldWriter index;
  index.put(u64{2}).put(u64{1}).put_zeros(24).put(u64{2}).put_zeros(24);
  recording.index_ids(framed(formats::RecordType::id_index, 0, index), 0);
  BOOST_TEST(!recording.has_guest_ids());
  index.put(~u64{0}).put(u64{0}).put(u64{500}).put(u64{0});
  recording.index_ids(framed(formats::RecordType::id_index, 0, index), 0);
  BOOST_TEST(!recording.guest_of(1));
  BOOST_TEST(recording.guest_of(2).value() == 500);
}

BOOST_FIXTURE_TEST_CASE(dumps_and_lbr_calls_are_callchains_and_not_branches, Described) {
  add(field::kBranchStack, {}, Attr().set(Attr::kType, Attr::kSoftware).set(Attr::kConfig, 9));
  BOOST_TEST(!recording.has_callchains());
  add(field::kRegsUser | field::kStackUser, {});
  BOOST_TEST(recording.has_callchains());
  add(field::kBranchStack | field::kCallchain, {},
      Attr().set(Attr::kBranchType, formats::branch_type::kCallStack));
  BOOST_TEST(!recording.has_branch_stacks());
  add(field::kBranchStack, {});
  BOOST_TEST(recording.has_branch_stacks());
}

BOOST_FIXTURE_TEST_CASE(closing_totals_repeat_the_buffers_losses_but_not_the_hardwares, Described) {
  BOOST_TEST((pipeline::Tally{.lost_in_buffers = 10, .lost_in_totals = 12, .lost_in_hardware = 100}
                  .lost_samples()) == 112U);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
