#include "test/support/example.h"

namespace pipex::test {

BOOST_FIXTURE_TEST_SUITE(peek_test, Example)

BOOST_AUTO_TEST_CASE(each_match_has_its_callers_and_callees_with_shares_of_all_samples) {
  BOOST_TEST(run("pipex report --peek 'alloc|draw'", profile()) ==
             R"(# 10 samples of event 'cpu-clock:HG'; each share is of all of them

  60.00%  alloc
    60.00%  (self)
    40.00%  from  parse
    20.00%  from  draw

  35.00%  draw
    15.00%  (self)
    35.00%  from  main
    20.00%  calls alloc
)");
  BOOST_TEST(squeezed(run("pipex report --peek main -q -n --percent-limit 50 --hide alloc",
                          profile())) == "100.00% 10 main; 0.00% 0 (self); 65.00% 6 calls parse");
}

BOOST_AUTO_TEST_CASE(recursion_counts_once) {
  BOOST_TEST(squeezed(run("pipex report --peek ^a$ -q", "app;main;a;a;b;a;b 3\napp;main 1\n")) ==
             "75.00% a; 0.00% (self); 75.00% from a; 75.00% from b; 75.00% from main; 75.00% calls "
             "a; 75.00% calls b");
}

BOOST_AUTO_TEST_CASE(no_match_is_said_and_a_tables_flags_are_refused) {
  BOOST_TEST(shell("pipex report --peek nothing", profile()).err ==
             "pipex: warning: --peek 'nothing' matches nothing\n");
  BOOST_TEST(refusal("pipex report --peek main -s dso", profile())
                 .starts_with("--peek cannot be used with"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
