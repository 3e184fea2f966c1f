#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(rows_test, Example)

BOOST_AUTO_TEST_CASE(children_add_callees_and_order_the_rows) {
  BOOST_TEST(table("-s sym -n", profile()) ==
             "100.00% 0.00% 0 [.] main; 65.00% 25.00% 2 [.] parse; 60.00% 60.00% 5 [.] alloc; "
             "35.00% 15.00% 3 [.] draw");
  BOOST_TEST(table("-s dso", profile()) == "100.00% 40.00% app; 60.00% 60.00% libc.so");
  BOOST_TEST(table("-s comm", profile()) == "100.00% 100.00% app");
}

BOOST_AUTO_TEST_CASE(a_sample_counts_once_for_a_function_that_recurs) {
  StreamBuilder stream = started();
  stream.sample(in("main;parse;parse;parse", 5)).sample(in("main;parse;draw;parse;draw;alloc", 3));
  stream.sample(in("main", 2));
  BOOST_TEST(table("-s sym", stream.pipe()) ==
             "100.00% 20.00% [.] main; 80.00% 50.00% [.] parse; 30.00% 0.00% [.] draw; "
             "30.00% 30.00% [.] alloc");
}

BOOST_AUTO_TEST_CASE(among_equals_callers_come_first) {
  BOOST_TEST(table("-s sym", started().sample(in("parse;draw;main;alloc")).pipe()) ==
             "100.00% 0.00% [.] parse; 100.00% 0.00% [.] draw; 100.00% 0.00% [.] main; "
             "100.00% 100.00% [.] alloc");
}

BOOST_AUTO_TEST_CASE(equal_rows_are_in_the_order_of_their_keys) {
  StreamBuilder stream = started({});
  stream.sample(in("parse"))
      .sample(in("draw"))
      .comm(7, "able")
      .sample(in("main"))
      .sample(in("draw"));
  BOOST_TEST(
      table("-s comm,sym", stream.pipe()) ==
      "25.00% able [.] draw; 25.00% able [.] main; 25.00% app [.] draw; 25.00% app [.] parse");
  BOOST_TEST(
      table("-s sym,comm", stream.pipe()) ==
      "25.00% [.] draw able; 25.00% [.] draw app; 25.00% [.] main able; 25.00% [.] parse app");
}

BOOST_AUTO_TEST_CASE(the_first_field_orders_the_rows) {
  BOOST_TEST(table("-F sample,period,sym", profile()) ==
             "5 120 [.] alloc; 3 30 [.] draw; 2 50 [.] parse");
  BOOST_TEST(table("-F period,sample,sym", profile()) ==
             "120 5 [.] alloc; 50 2 [.] parse; 30 3 [.] draw");
  BOOST_TEST(table("-F dso,overhead", profile()) == "app 40.00%; libc.so 60.00%");
}

BOOST_AUTO_TEST_CASE(the_percent_limit_keeps_a_row_that_is_just_at_it) {
  BOOST_TEST(table("-s sym --no-children --percent-limit 25", profile()) ==
             "60.00% [.] alloc; 25.00% [.] parse");
  BOOST_TEST(table("-s sym --no-children --percent-limit 25.01", profile()) == "60.00% [.] alloc");
  BOOST_TEST(table("-s sym --percent-limit 61", profile()) ==
             "100.00% 0.00% [.] main; 65.00% 25.00% [.] parse");
}

BOOST_AUTO_TEST_CASE(with_children_a_place_selects_rows_and_without_them_samples) {
  BOOST_TEST(table("-s sym --symbols draw", profile()) == "35.00% 15.00% [.] draw");
  BOOST_TEST(table("-s sym --symbols draw --no-children", profile()) == "15.00% [.] draw");
  BOOST_TEST(table("-s sym --dsos app", profile()) ==
             "100.00% 0.00% [.] main; 65.00% 25.00% [.] parse; 35.00% 15.00% [.] draw");
}

BOOST_AUTO_TEST_CASE(only_cpu_and_time_change_what_shares_are_of) {
  StreamBuilder stream = started({.fields = field::kCpu});
  stream.sample({.ip = at("main"), .time = 2'000'000'000, .cpu = 1});
  stream.sample({.tid = 8, .ip = at("draw"), .time = 3'000'000'000, .period = 3});
  BOOST_TEST(table("-s sym --tid 7", stream.pipe()) == "25.00% [.] main");
  BOOST_TEST(table("-s sym --cpu 1", stream.pipe()) == "100.00% [.] main");
  BOOST_TEST(table("-s sym --time ,2.5", stream.pipe()) == "100.00% [.] main");
}

BOOST_AUTO_TEST_CASE(inlined_functions_get_rows_only_with_children) {
  const std::string stream = inlined_profile();
  BOOST_TEST(table("-s sym | LC_ALL=C sort -b -k4", stream) ==
             "100.00% 100.00% [.] host; 100.00% 0.00% [.] inner (inlined); 100.00% 0.00% [.] main; "
             "100.00% 0.00% [.] outer (inlined)");
  BOOST_TEST(table("-s sym,srcline --no-children", stream) == "100.00% [.] host source:2");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
