#include "pipeline/core/zeroed_array.h"

#include <boost/test/unit_test.hpp>

#include "formats/bytes.h"

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(zeroed_array_test)

BOOST_AUTO_TEST_CASE(items_start_as_zero_and_move_with_the_array) {
  pipeline::ZeroedArray<u64> array;
  BOOST_TEST(array.empty());
  array = pipeline::ZeroedArray<u64>(100'000);
  BOOST_TEST(array.size() == 100'000U);
  BOOST_TEST(std::count(&array[0], &array[99'999] + 1, 0) == 100'000);
  array[99'999] = 7;
  const auto moved = std::move(array);
  BOOST_TEST(moved[99'999] == 7U);
}

BOOST_AUTO_TEST_CASE(more_than_the_address_space_is_a_failed_allocation) {
  BOOST_CHECK_THROW(pipeline::ZeroedArray<u8>(std::size_t{1} << 62), std::bad_alloc);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
