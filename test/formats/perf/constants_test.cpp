#include "formats/perf/constants.h"

#include <boost/test/unit_test.hpp>

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(constants_test)

BOOST_AUTO_TEST_CASE(record_numbers_have_perfs_names_and_the_gaps_have_none) {
  const auto name = [](u32 number) { return formats::record_name(formats::record_type(number)); };
  BOOST_TEST(name(1) == "MMAP");
  BOOST_TEST(name(9) == "SAMPLE");
  BOOST_TEST(name(22) == "CALLCHAIN_DEFERRED");
  BOOST_TEST(name(64) == "ATTR");
  BOOST_TEST(name(68) == "FINISHED_ROUND");
  BOOST_TEST(name(83) == "COMPRESSED2");
  BOOST_TEST(name(86) == "SCHEDSTAT_DOMAIN");
  for (const u32 number : {0U, 23U, 63U, 87U, 254U, 256U + 9})
    BOOST_TEST(name(number) == "UNKNOWN");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
