#include <boost/test/unit_test.hpp>

#include "test/support/example.h"

namespace pipex::test {

BOOST_FIXTURE_TEST_SUITE(profile_merger_test, Example)

BOOST_AUTO_TEST_CASE(a_function_of_a_folded_file_shares_the_row_of_a_recordings) {
  write("recorded", profile());
  write("more.folded", "main;alloc 7\nmain;other 3\n");
  BOOST_TEST(table("-q recorded more.folded --no-children -g none -F period,dso,sym", "") ==
             "127 libc.so [.] alloc; 50 app [.] parse; 30 app [.] draw; 3 [unknown] [.] other");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
