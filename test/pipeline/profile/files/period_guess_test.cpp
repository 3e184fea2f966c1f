#include "pipeline/profile/files/period_guess.h"

#include "test/support/checks.h"

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(period_guess_test)

namespace {
double guessed_period(const std::vector<u64>& weights, u8 places = 0) {
  pipeline::PeriodGuess guess;
  for (const u64 weight : weights) guess.add({weight, places});
  return guess.period();
}
}  // namespace

BOOST_AUTO_TEST_CASE(the_period_is_what_all_weights_have_in_common) {
  BOOST_TEST(guessed_period({401, 299, 0}) == 1);
  BOOST_TEST(guessed_period({4010, 2990}) == 10);
  BOOST_TEST(guessed_period({2'002'002, 7'007'007}) == 1'001'001);
  BOOST_TEST(guessed_period({4010, 2990}, 1) == 1);
  BOOST_TEST(guessed_period({}) == 0);
}

BOOST_AUTO_TEST_CASE(a_few_round_numbers_have_one_of_the_usual_periods) {
  BOOST_TEST(guessed_period({1'400'000, 600'000}) == 1000);
  BOOST_TEST(guessed_period({1'500'000, 500'000}) == 250'000);
  BOOST_TEST(guessed_period({800, 200}) == 1);
  BOOST_TEST(guessed_period({105, 315}, 1) == 0.1);
}

BOOST_AUTO_TEST_CASE(periods_that_vary_are_told_by_the_lightest_stacks) {
  BOOST_TEST(guessed_period({1, 1'048'001, 1'040'002, 1'045'003, 200'000'001, 300'000'001}) ==
             1'048'576);
  // With no light stacks, a run is taken to have a thousand samples.
  BOOST_TEST(guessed_period({1'200'000'001, 799'999'999}) == 2'000'000);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
