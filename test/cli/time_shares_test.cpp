#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(time_shares_test, Example)

BOOST_AUTO_TEST_CASE(slices_and_ranges_are_of_the_time_between_the_first_and_last_samples) {
  StreamBuilder stream = started({});
  for (u64 step = 0; step <= 10; ++step)
    stream.sample({.time = 2'000'000'000 + step * 1000, .period = u64{1} << step});
  write("in", stream.pipe());
  for (const auto& [spans, sum] : {std::pair("20%", "3"),
                                   {"20%/2", "12"},
                                   {"50%/2", "2016"},
                                   {"0%-10%,30%-40%", "9"},
                                   {"10%/1,10%/2", "3"}})
    BOOST_TEST(table(std::string("-i in -F period --time ") + spans, "") == sum, spans);
  BOOST_TEST(run("pipex filter --time 20% <in | pipex script | wc -l") == "2\n");
  BOOST_TEST(contains(refusal("cat in | pipex report --time 10%"), "needs a file"));
  for (const char* spans : {"10%/0", "50%/3", "40%-30%", "101%", "10%-20", "%"})
    BOOST_TEST(refusal(std::string("pipex report -i in --time ") + spans).starts_with("--time: '"),
               spans);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
