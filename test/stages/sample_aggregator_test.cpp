#include "test/support/workspace.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(sample_aggregator_test, Workspace)

namespace {
constexpr const char* kPrintWindows =
    "pipex export --every 1s -o %n.folded; grep . *.folded | sed 's/.folded.* /=/' | xargs";
}  // namespace

BOOST_AUTO_TEST_CASE(samples_are_summed_across_batches_and_rounds) {
  StreamBuilder stream;
  for (i32 i = 0; i < 3000; ++i) {
    stream.sample({.pid = 7 + i % 2, .period = 2 + u64{i % 2 == 0}});
    if (i % 700 == 0) stream.round();
  }
  BOOST_TEST(run("pipex export --format folded", stream.pipe()) ==
             ":7;[unknown] 4500\n:8;[unknown] 3000\n");
}

BOOST_AUTO_TEST_CASE(windows_start_at_the_first_sample_and_exclude_their_ends) {
  StreamBuilder stream;
  u64 period = 1;
  for (const u64 offset : {u64{0}, kSecond - 1, kSecond, 2 * kSecond, 3 * kSecond - 1})
    stream.sample({.time = 5'500'000'000 + offset, .period = std::exchange(period, period * 10)});
  BOOST_TEST(run(kPrintWindows, stream.pipe()) == "000000=11 000001=100 000002=11000\n");
}

BOOST_AUTO_TEST_CASE(a_sample_whose_window_is_written_joins_the_current_one) {
  StreamBuilder stream;
  stream.sample({.time = 5 * kSecond}).sample({.time = 6 * kSecond, .period = 10}).round().round();
  stream.sample({.time = 5 * kSecond + 1, .period = 100}).sample({.time = kSecond, .period = 1000});
  BOOST_TEST(run(kPrintWindows, stream.pipe()) == "000000=1 000001=1110\n");
}

BOOST_AUTO_TEST_CASE(a_window_is_written_while_the_stream_goes_on) {
  const std::string stream = StreamBuilder()
                                 .sample({.time = kSecond})
                                 .sample({.time = 2 * kSecond})
                                 .round()
                                 .round()
                                 .pipe();
  BOOST_TEST(run("{ cat; until [[ -e 000000.folded ]]; do sleep 0.02; done; ls >seen; } | pipex "
                 "export --every 1s -o %n.folded; grep folded seen",
                 stream) == "000000.folded\n");
}

BOOST_AUTO_TEST_CASE(a_recording_with_no_samples_gives_an_empty_result) {
  const Outcome outcome =
      shell("pipex export -o a.folded; wc -c <a.folded", StreamBuilder().comm(7, "idle").pipe());
  BOOST_TEST(outcome.out == "0\n");
  BOOST_TEST(outcome.err == "pipex: warning: standard input has no samples\n");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
