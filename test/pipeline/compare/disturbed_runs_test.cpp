#include "test/support/judging.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(disturbed_runs_test, Judging)

namespace {
constexpr const char* kBothGates = "--fail-above 2 --fail-total-above 5";

std::string slowed(int percent) {
  return Judging::phases(40 * percent, 30 * percent + 1, 20 * percent + 3, 10 * percent - 3);
}
}  // namespace

BOOST_AUTO_TEST_CASE(a_disturbed_run_hides_no_regression) {
  const Runs base{slowed(100), slowed(101), slowed(99), slowed(100), slowed(102)};
  BOOST_TEST(judged(base, {slowed(200), slowed(202), slowed(199), slowed(800), slowed(201)},
                    kBothGates) == "failed");
  BOOST_TEST(field(".notes[0]") ==
             "new3 is left out as an outlier: its total is 299% above the other runs of its side.");
  BOOST_TEST(judged({slowed(100), slowed(300), slowed(101)}, Runs(3, phases(5500)), kBothGates) ==
             "failed +parse");
}

BOOST_AUTO_TEST_CASE(a_disturbed_run_makes_no_regression) {
  const Runs steady{slowed(100), slowed(101), slowed(99)};
  BOOST_TEST(judged(steady, {slowed(100), phases(20000), slowed(101)}, kBothGates) == "passed");
  BOOST_TEST(judged({slowed(100), slowed(30), slowed(101)}, steady, kBothGates) == "passed");
  BOOST_TEST(judged({slowed(100), slowed(101)}, {slowed(100), slowed(300)}, kBothGates) ==
             "passed");
  BOOST_TEST(judged({slowed(100)}, {slowed(100), slowed(300)}, kBothGates) == "passed");
}

BOOST_AUTO_TEST_CASE(a_run_whose_total_is_usual_can_be_disturbed_in_one_function) {
  BOOST_TEST(judged(Runs(3, phases(4000)), {phases(4000), phases(4000), phases(6000, 1001)}) ==
             "passed");
  BOOST_TEST(contains(field(".notes[0]"), "new2 is left out as an outlier: "));
}

BOOST_AUTO_TEST_CASE(both_sides_may_have_one) {
  BOOST_TEST(judged({slowed(100), slowed(400), slowed(101), slowed(99)},
                    {slowed(120), slowed(121), slowed(500), slowed(119)}, kBothGates) == "failed");
  BOOST_TEST(field("[.total.before.runs, .total.after.runs]") == "[3,3]");
}

BOOST_AUTO_TEST_CASE(one_base_run_is_enough_if_every_new_run_exceeds_it) {
  BOOST_TEST(judged({slowed(100)}, {slowed(190), slowed(215)}, kBothGates) == "failed");
  BOOST_TEST(judged({phases(4000)}, {phases(7000), phases(9000)}) == "failed +parse");
}

BOOST_AUTO_TEST_CASE(runs_that_all_vary_are_all_kept) {
  diff_of({slowed(80), slowed(100), slowed(130)}, {slowed(75), slowed(105), slowed(120)});
  BOOST_TEST(field("[.total.before.runs, .total.after.runs, .notes]") == "[3,3,[]]");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
