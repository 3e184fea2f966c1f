#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(hierarchy_test, Example)

BOOST_AUTO_TEST_CASE(each_key_is_a_level_that_sums_those_below) {
  BOOST_TEST(report("-H -g none -s dso,sym -n | tail -n +7", profile()) == R"(
#    Overhead       Samples  Shared Object / Symbol
# .........................  ......................
#
    60.00%             5     libc.so
       60.00%             5     [.] alloc
    40.00%             5     app
       25.00%             2     [.] parse
       15.00%             3     [.] draw
)");
}

BOOST_AUTO_TEST_CASE(the_limit_applies_to_each_level_and_graphs_hang_from_the_last) {
  BOOST_TEST(table("--hierarchy -s dso,sym --percent-limit 30 -g folded,0,count", profile()) ==
             "60.00% libc.so; 60.00% [.] alloc; 4 main;parse;alloc; 1 main;draw;alloc; 40.00% app");
  BOOST_TEST(table("-H -t , -g none -s comm,dso", profile()) ==
             "100.00%,app; 60.00% ,libc.so; 40.00% ,app");
  BOOST_TEST(refusal("pipex report -H -F sym", profile()) ==
             "--hierarchy cannot be used with -F; choose its levels with -s");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
