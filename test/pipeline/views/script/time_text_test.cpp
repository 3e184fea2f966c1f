#include "pipeline/views/script/time_text.h"

#include "test/support/example.h"

namespace pipex::test {
namespace {
std::string three_times(StreamBuilder stream) {
  for (const u64 time : {2'000'000'000UL, 2'500'000'007UL, 4'000'000'000UL})
    stream.sample({.time = time});
  return stream.pipe();
}
}  // namespace

BOOST_FIXTURE_TEST_SUITE(time_text_test, Example)

BOOST_AUTO_TEST_CASE(times_can_count_from_the_first_line_or_the_one_before) {
  const std::string stream = three_times(StreamBuilder());
  BOOST_TEST(run("pipex script -F time --reltime", stream) ==
             "    0.000000: \n    0.500000: \n    2.000000: \n");
  BOOST_TEST(squeezed(run("pipex script -F time --deltatime --ns", stream)) ==
             "0.000000000:; 0.500000007:; 1.499999993:");
  BOOST_TEST(refusal("pipex script --reltime --deltatime") ==
             "--deltatime: only one of --reltime and --deltatime can be given");
}

BOOST_AUTO_TEST_CASE(with_reltime_a_span_counts_from_the_first_sample) {
  const std::string stream = three_times(StreamBuilder());
  BOOST_TEST(
      squeezed(run("pipex inject -o file; pipex script -i file -F time --reltime --time 0.4,",
                   stream)) == "0.000000:; 1.499999:");
  BOOST_TEST(squeezed(run("pipex script -F time --reltime --time 0.4,", stream)) ==
             "0.000000:; 1.499999:");
}

BOOST_AUTO_TEST_CASE(a_late_line_is_before_its_origin_and_a_made_up_one_has_no_time) {
  pipeline::ShownTimes times(pipeline::TimeOrigin::previous_line);
  times.next(50);
  BOOST_TEST(times.next(0).nanoseconds == 0U);
  const auto late = times.next(30);
  BOOST_TEST(late.is_negative);
  BOOST_TEST(late.nanoseconds == 20U);
}

BOOST_AUTO_TEST_CASE(the_time_of_day_is_local_and_needs_clock_data) {
  const std::string stream = three_times(with_wall_clock());
  BOOST_TEST(run("TZ=UTC pipex script -F tod", stream) ==
             "2023-11-14 22:13:21.000000 \n2023-11-14 22:13:21.500000 \n"
             "2023-11-14 22:13:23.000000 \n");
  BOOST_TEST(run("TZ=EAST-2 pipex script -F tod,time --ns | sed -n 2p", stream) ==
             "2023-11-15 00:13:21.500000007     2.500000007: \n");
  BOOST_TEST(refusal("pipex script -F tod", three_times(StreamBuilder())) ==
             "the field 'tod' needs the recording's clock data; record with -k CLOCK_MONOTONIC");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
