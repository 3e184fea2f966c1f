#include "pipeline/recording/cgroup_paths.h"
#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(cgroup_paths_test, Example)

BOOST_AUTO_TEST_CASE(one_that_is_in_use_outlasts_any_number_of_others) {
  pipeline::CgroupPaths paths;
  for (u64 id = 1; id < 5000; ++id) {
    paths.add(id, std::string(1000, 'a'));
    BOOST_REQUIRE(paths.find(1).size() == 1000U);
  }
  BOOST_TEST(paths.find(2).empty());
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
