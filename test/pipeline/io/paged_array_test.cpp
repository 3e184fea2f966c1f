#include <boost/test/unit_test.hpp>

#include "pipeline/io/paged_array.h"
#include "test/support/stage_test.h"

namespace pipex::test {

BOOST_FIXTURE_TEST_SUITE(paged_array_test, StageTest)

BOOST_AUTO_TEST_CASE(more_than_the_budget_is_kept_and_read_back) {
  pipeline::PagedArray<char> texts({budget, context.scratch});
  std::vector<u64> places(400);
  for (int i = 0; i < 400; ++i)
    places[i] = append_text(texts, std::to_string(i) + std::string(100'000, 'x'));
  BOOST_TEST(budget.peak(pipeline::Owner::dsos) < budget.usable());
  for (const int i : {0, 2, 3, 399})
    BOOST_TEST((text_at(texts, places[i]) == std::to_string(i) + std::string(100'000, 'x')));
  BOOST_TEST(texts.spill());
  BOOST_TEST(budget.used(pipeline::Owner::dsos) == 0U);
  BOOST_TEST(texts[texts.push_back('!')] == '!');
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
