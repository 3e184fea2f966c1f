#include "pipeline/compare/position_pairing.h"

#include <boost/test/unit_test.hpp>

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(position_pairing_test)

BOOST_AUTO_TEST_CASE(closures_in_several_directories_keep_their_numbers) {
  const pipeline::Position first{.directory = "a", .closure = 1};
  const pipeline::Position second{.directory = "a", .closure = 2};
  const pipeline::Position last{.directory = "b", .closure = 1};
  const pipeline::PositionNumbers numbers =
      pipeline::pair_positions({{first, {.percent = {20, 20}, .runs = 3}},
                                {second, {.percent = {0, 30}, .runs = 2}},
                                {last, {.percent = {10, 10}, .runs = 3}}});
  BOOST_TEST_REQUIRE(numbers[1].contains(second));
  BOOST_TEST(numbers[1].at(second) != numbers[1].at(first));
  BOOST_TEST(numbers[0].at(first) == numbers[1].at(first));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
