#include "pipeline/core/append.h"

#include "test/support/checks.h"

namespace pipex::test {

BOOST_AUTO_TEST_SUITE(append_test)

BOOST_AUTO_TEST_CASE(the_new_item_is_last_and_starts_as_zero_in_memory_that_was_used) {
  std::vector<int> items{1, 2, 3};
  items.clear();
  pipeline::append_to(items) = 7;
  pipeline::append_to(items);
  BOOST_TEST(spaced(items) == "7 0");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
