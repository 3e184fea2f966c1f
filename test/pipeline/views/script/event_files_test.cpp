#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(event_files_test, Example)

BOOST_AUTO_TEST_CASE(each_event_gets_a_file_beside_the_input_and_other_records_do_not) {
  StreamBuilder stream;
  stream.event("cpu/../x/").event("idle").comm(7, "app");
  stream.sample({.period = 1}).sample({.period = 2, .id = 2}).sample({.period = 3});
  write("in", stream.pipe());
  write("in.idle.dump", "stale");
  BOOST_TEST(run("pipex script -i in --per-event-dump -F period --show-task-events") ==
             "PERF_RECORD_COMM: app:7/7\n"
             "[ perf script: Wrote 0.000 MB in.cpu-clock:HG.dump (2 samples) ]\n"
             "[ perf script: Wrote 0.000 MB in.cpu_.._x_.dump (1 samples) ]\n"
             "[ perf script: Wrote 0.000 MB in.idle.dump (0 samples) ]\n");
  BOOST_TEST(squeezed(read("in.cpu-clock:HG.dump")) == "1; 3");
  BOOST_TEST(squeezed(read("in.cpu_.._x_.dump")) == "2");
  BOOST_TEST(read("in.idle.dump").empty());
}

BOOST_AUTO_TEST_CASE(a_file_larger_than_the_buffers_is_whole) {
  StreamBuilder stream = started();
  for (int i = 0; i < 6000; ++i) stream.sample(in("main;parse;alloc"));
  run("pipex script --per-event-dump", stream.pipe());
  BOOST_TEST((read("stdin.cpu-clock:HG.dump") == run("pipex script", stream.pipe())));
}

BOOST_AUTO_TEST_CASE(a_link_in_a_files_place_is_not_followed) {
  write("kept", "mine");
  BOOST_TEST(refusal("ln -s kept stdin.cpu-clock:HG.dump; pipex script --per-event-dump", profile())
                 .starts_with("cannot write to stdin.cpu-clock:HG.dump"));
  BOOST_TEST(read("kept") == "mine");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
