#include "pipeline/recorder/duplicate_filter.h"

#include <boost/test/unit_test.hpp>

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(duplicate_filter_test)

BOOST_AUTO_TEST_CASE(one_event_counts_for_each_thread_and_stream_until_the_thread_has_gone) {
  pipeline::DuplicateFilter filter;
  BOOST_TEST((filter.is_first_source(7, 0, 100) && filter.is_first_source(7, 0, 100)));
  BOOST_TEST(!filter.is_first_source(7, 0, 200));
  BOOST_TEST((filter.is_first_source(7, 1, 201) && filter.is_first_source(8, 0, 200)));
  filter.note_exit(7);
  filter.end_round();
  BOOST_TEST(!filter.is_first_source(7, 0, 200));
  filter.end_round();
  BOOST_TEST(filter.is_first_source(7, 0, 200));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
