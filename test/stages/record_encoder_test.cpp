#include "test/support/workspace.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(record_encoder_test, Workspace)

BOOST_AUTO_TEST_CASE(group_totals_become_gains_also_after_a_filter) {
  StreamBuilder stream({.fields = formats::field::kRead,
                        .read_format = formats::read_format::kGroup | formats::read_format::kId});
  stream.event("task-clock", 1)
      .sample({.counters = {2, 10, 1, 5, 2}})
      .sample({.pid = 8, .counters = {2, 110, 1, 5, 2}})
      .sample({.counters = {2, 130, 1, 12, 2}});
  BOOST_TEST(run("pipex script -F period | xargs", stream.pipe()) == "10 5 100 20 7\n");
  BOOST_TEST(run("pipex filter --pid 7 | pipex script -F period | xargs", stream.pipe()) ==
             "10 5 20 7\n");
}

BOOST_AUTO_TEST_CASE(kept_samples_and_other_records_pass_byte_for_byte) {
  StreamBuilder all({.fields = formats::field::kCallchain});
  StreamBuilder kept({.fields = formats::field::kCallchain});
  all.comm(8, "other");
  kept.comm(8, "other");
  for (u64 i = 0; i < 1000; ++i) {
    const StreamBuilder::SampleFields sample{.pid = i % 3 == 0 ? 7 : 8,
                                             .time = 2'000'000'000 + i,
                                             .callers = std::vector<u64>(i % 5, i)};
    all.sample(sample);
    if (sample.pid == 7) kept.sample(sample);
  }
  BOOST_TEST((run("pipex filter --pid 7", all.pipe()) == kept.pipe()));
  BOOST_TEST((run("pipex filter", all.pipe()) == all.pipe()));
}

BOOST_AUTO_TEST_CASE(gains_outside_the_time_span_are_left_out_too) {
  StreamBuilder stream({.fields = formats::field::kRead, .read_format = formats::read_format::kId});
  for (const u64 second : {1, 2, 3, 4})
    stream.sample({.time = second * 1'000'000'000, .counters = {second * second, 1}});
  BOOST_TEST(run("pipex filter --time 2.5,5 | pipex script -F period | xargs", stream.pipe()) ==
             "5 7\n");
}

BOOST_AUTO_TEST_CASE(only_the_maps_of_kept_samples_remain) {
  StreamBuilder stream;
  stream.map({7, 0x1000, 0x1000, 0, "/kept"})
      .map({8, 0x1000, 0x1000, 0, "/dropped"})
      .sample({.ip = 0x1004})
      .sample({.pid = 8, .ip = 0x1004});
  BOOST_TEST(run("pipex filter --pid 7 | pipex script --show-mmap-events -F tid | awk '{print "
                 "$NF}' | xargs",
                 stream.pipe()) == "/kept 7\n");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
