#include <boost/test/unit_test.hpp>
#include <random>

#include "pipeline/symbols/layered_ranges.h"
#include "test/support/stage_test.h"

namespace pipex::test {

BOOST_FIXTURE_TEST_SUITE(layered_ranges_test, StageTest)

BOOST_AUTO_TEST_CASE(the_latest_range_wins_whenever_layers_are_sealed_and_spilled) {
  std::mt19937 random(1);
  pipeline::LayeredRanges ranges({budget, context.scratch});
  std::vector<std::optional<u32>> wanted(1100);
  for (u32 number = 0; number < 300; ++number) {
    const u64 start = random() % 1000;
    const u64 end = start + random() % 20;
    ranges.add(start, end, number);
    for (u64 address = start; address < end; ++address) wanted[address] = number;
    if (random() % 20 == 0) ranges.seal();
    if (random() % 50 == 0) BOOST_TEST(ranges.spill());
  }
  for (u64 address = 0; address < wanted.size(); ++address)
    BOOST_TEST((ranges.find(address) == wanted[address]));
}

BOOST_AUTO_TEST_CASE(a_stray_return_address_of_zero_is_in_no_range) {
  pipeline::LayeredRanges ranges({budget, context.scratch});
  ranges.add(0, 16, 1);
  BOOST_TEST(!ranges.find(u64{0} - 1));
  BOOST_TEST(ranges.find(0).value_or(0) == 1U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
