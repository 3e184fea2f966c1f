#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(script_test, Example)

BOOST_AUTO_TEST_CASE(ns_prints_all_the_digits_of_a_time) {
  const std::string stream = StreamBuilder().sample({.time = 2'000'000'999}).pipe();
  BOOST_TEST(run("pipex script --fields time", stream) == "    2.000000: \n");
  BOOST_TEST(run("pipex script --fields time --ns", stream) == "    2.000000999: \n");
}

BOOST_AUTO_TEST_CASE(a_stack_can_be_hidden_or_cut_to_its_innermost_frames) {
  const std::string stream = started().sample(in("main;parse;alloc")).pipe();
  BOOST_TEST(run("pipex script -F comm,ip,sym --hide-call-graph", stream) ==
             "             app      7f1000001004 alloc\n");
  BOOST_TEST(run("pipex script -F comm,ip,sym --max-stack 2", stream) ==
             "app \n\t    7f1000001004 alloc\n\t    7f0000001104 parse\n\n");
}

BOOST_AUTO_TEST_CASE(the_header_is_that_of_a_report_and_comes_first) {
  const std::string stream = started().sample(in("main", 20)).pipe();
  BOOST_TEST(run("pipex script --header -F period", stream) ==
             run("pipex report --header-only", stream) + "        20 \n");
}

BOOST_AUTO_TEST_CASE(a_symbol_selects_by_the_leaf_and_the_stack_stays_whole) {
  const std::string stream =
      started().sample(in("main;parse;alloc")).sample(in("main;parse")).pipe();
  BOOST_TEST(squeezed(run("pipex script -F ip,sym -S parse", stream)) ==
             "7f0000001104 parse; 7f0000001004 main");
  // The place is looked up for the selection, though it is not printed.
  BOOST_TEST(squeezed(run("pipex script -F time -S parse", stream)) == "1.000005:");
}

BOOST_AUTO_TEST_CASE(several_kinds_of_record_can_be_shown_at_once) {
  StreamBuilder stream;
  stream.comm(7, "app").side(RecordType::lost, 0, stream.fields().put(u64{1}).put(u64{2}));
  BOOST_TEST(run("pipex script -F '' --show-lost-events --show-task-events", stream.pipe()) ==
             "PERF_RECORD_COMM: app:7/7\nPERF_RECORD_LOST lost 2\n");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
