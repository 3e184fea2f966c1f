#include "test/support/example.h"

namespace pipex::test {
namespace {
constexpr const char* kUntilAWindowIsWritten =
    "{ cat; until [[ -e 000000.folded ]]; do sleep 0.02; done; } | pipex export --every 100ms -o "
    "%n.folded; grep -H . *.folded";
}  // namespace

BOOST_FIXTURE_TEST_SUITE(window_cutter_test, Example)

BOOST_AUTO_TEST_CASE(a_window_ends_when_any_record_is_past_it) {
  StreamBuilder stream = started().sample(in("main"));
  for (u64 second = 2; second < 5; ++second)
    stream.at(second * 1'000'000'000).comm(9, "other").round();
  BOOST_TEST(run(kUntilAWindowIsWritten, stream.pipe()) == "000000.folded:app;main 1\n");
}

BOOST_AUTO_TEST_CASE(a_window_ends_when_the_stream_is_silent) {
  BOOST_TEST(run(kUntilAWindowIsWritten, started().sample(in("main")).pipe()) ==
             "000000.folded:app;main 1\n");
}

BOOST_AUTO_TEST_CASE(a_sample_that_comes_after_the_silence_is_not_lost) {
  write("rest", StreamBuilder({.fields = field::kCallchain})
                    .at(1'000'100'000)
                    .sample(in("main;draw"))
                    .records());
  BOOST_TEST(run("{ cat; until [[ -e 000000.folded ]]; do sleep 0.02; done; cat rest; } | pipex "
                 "export --every 100ms -o %n.folded; cat *.folded",
                 started().sample(in("main")).pipe()) == "app;main 1\napp;main;draw 1\n");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
