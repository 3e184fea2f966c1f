#include "pipeline/io/numbered_files.h"

#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(numbered_files_test, Example)

BOOST_AUTO_TEST_CASE(numbers_go_on_from_the_highest_of_that_name) {
  BOOST_TEST(pipeline::first_free_number("[a]%n1") == 0U);
  run("touch '[a]0000041' '[a]0000021' '[a]91' '[a]0000091.old' a0000081");
  BOOST_TEST(pipeline::first_free_number("[a]%n1") == 5U);
}

BOOST_AUTO_TEST_CASE(a_second_run_keeps_the_windows_of_the_first) {
  write("in", profile());
  const std::string line =
      "pipex export in --every 1s -o w%n.folded --exec 'echo $PIPEX_WINDOW $1 >>log'; ";
  BOOST_TEST(run(line + line + "cat log") == "0 w000000.folded\n1 w000001.folded\n");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
