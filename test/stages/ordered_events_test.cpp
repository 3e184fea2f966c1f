#include "stages/ordered_events.h"

#include "test/support/stage_test.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(ordered_events_test, StageTest)

BOOST_AUTO_TEST_CASE(a_sample_from_the_next_round_may_come_first) {
  StreamBuilder stream;
  stream.sample({.time = 10})
      .sample({.time = 30})
      .round()
      .sample({.time = 20})
      .sample({.time = 40})
      .round();
  chain.add<stages::OrderedEvents>(parts);
  BOOST_TEST(trace(stream.pipe()) == "| 10 20 30 | 40");
}

BOOST_AUTO_TEST_CASE(equal_times_keep_their_order_and_untimed_records_overtake) {
  StreamBuilder stream;
  stream.comm(7, "p").sample({.time = 5}).sample({.time = 1'000'001'000}).kernel(0x1000, 0x1000);
  chain.add<stages::OrderedEvents>(parts);
  BOOST_TEST(trace(stream.pipe()) == "MMAP 5 COMM 1000001000");
}

BOOST_AUTO_TEST_CASE(with_no_rounds_the_oldest_half_leaves_and_late_events_are_counted) {
  StreamBuilder stream({.fields = formats::field::kCallchain});
  for (u64 time = 10; time < 1010; ++time)
    stream.sample({.time = time, .callers = std::vector<u64>(1000)});
  chain.add<stages::OrderedEvents>(parts);
  const std::string order = trace(stream.sample({.time = 1}).pipe());
  BOOST_TEST(order.starts_with("10 11 12"));
  BOOST_TEST(contains(order, "| 1 "));
  BOOST_TEST(recording.tally.late_events == 1U);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
