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

BOOST_AUTO_TEST_CASE(a_plus_counts_from_the_earliest_sample_of_any_task) {
  StreamBuilder stream = started({});
  for (const u64 step : {3, 0, 1, 2, 4})
    stream.sample(
        {.pid = step == 0 ? 9 : 7, .time = (20 + step) * 500'000'000, .period = u64{1} << step});
  for (const auto& [spans, sum] :
       {std::pair("+0.5,+1", "6"), {"+1.5,", "24"}, {",+0.5", "2"}, {"'+0.5,+0.6 +2,+9'", "18"}})
    BOOST_TEST(table(std::string("-F period --pid 7 --time ") + spans, stream.pipe()) == sum,
               spans);
  BOOST_TEST(refusal("pipex report --time 10,+1") ==
             "--time: '10,+1' is not a range with + before each of its times, as in +1.5,+2");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
