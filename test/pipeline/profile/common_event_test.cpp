#include "pipeline/profile/common_event.h"

#include <boost/test/unit_test.hpp>

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(common_event_test)

BOOST_AUTO_TEST_CASE(cpu_time_is_alike_by_any_clock_but_not_in_other_modes) {
  const auto are_alike = [](const char* one, const char* other) {
    return pipeline::are_alike({.name = one, .counts_nanoseconds = true},
                               {.name = other, .counts_nanoseconds = true});
  };
  BOOST_TEST(are_alike("cpu-clock", "task-clock:ppp"));
  BOOST_TEST(are_alike("task-clock:u", "cpu"));
  BOOST_TEST(are_alike("cpu", "cpu-clock:k"));
  BOOST_TEST(!are_alike("cpu-clock:u", "task-clock:k"));
  BOOST_TEST(!are_alike("cpu-clock", "wall"));
  BOOST_TEST(!are_alike("wall", "task-clock"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
