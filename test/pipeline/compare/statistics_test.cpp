#include "pipeline/compare/statistics.h"
#include "test/support/checks.h"

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(statistics_test, *boost::unit_test::tolerance(0.0001))

namespace {
using pipeline::RiseTest;

pipeline::Observed observed(const std::vector<double>& values, double sampling_variance = 0) {
  pipeline::RunSeries series;
  for (const double value : values) series.add(value);
  pipeline::Observed result(series, static_cast<double>(values.size()));
  result.sampling_variance = sampling_variance;
  return result;
}
}  // namespace

BOOST_AUTO_TEST_CASE(a_rise_must_exceed_welchs_margin) {
  // Each side has a variance of 250, so the error is 10; t(0.995, 8) is 3.3554.
  const auto base = observed({80, 90, 100, 110, 120});
  const RiseTest near(base, observed({113, 123, 133, 143, 153}), {.chance = 0.005});
  BOOST_TEST(near.noise() == 33.554);
  BOOST_TEST(!near.is_beyond_noise());
  BOOST_TEST(
      RiseTest(base, observed({114, 124, 134, 144, 154}), {.chance = 0.005}).is_beyond_noise());
}

BOOST_AUTO_TEST_CASE(each_side_counts_by_its_own_number_of_runs) {
  // The variances are 100 in 3 runs and 600 in 9. The error is then sqrt(100 / 3 + 600 / 9) = 10,
  // with 9 degrees of freedom; t(0.995, 9) is 3.2498.
  const auto few = observed({90, 100, 110});
  const auto many = observed({70, 70, 70, 100, 100, 100, 130, 130, 130}).scale(std::sqrt(8. / 9));
  BOOST_TEST(RiseTest(few, many, {.chance = 0.005}).noise() == 32.498);
  BOOST_TEST(RiseTest(many, few, {.chance = 0.005}).noise() == 32.498);
}

BOOST_AUTO_TEST_CASE(a_side_with_one_run_varies_as_the_other_does) {
  // sqrt(250 * (1 + 1/5)) times t(0.995, 4), which is 4.6041.
  BOOST_TEST(
      RiseTest(observed({100}), observed({80, 90, 100, 110, 120}), {.chance = 0.005}).noise() ==
      79.745);
}

BOOST_AUTO_TEST_CASE(runs_that_agree_still_have_their_sampling_noise) {
  const auto base = observed({100, 100}, 16);
  BOOST_TEST(RiseTest(base, observed({110, 110}, 16), {.chance = 0.005}).noise() == 4 * 2.5758);
  BOOST_TEST(
      RiseTest(base, observed({110, 110}, 16), {.chance = 0.005, .least_score = 3}).noise() ==
      12.0);
}

BOOST_AUTO_TEST_CASE(a_clear_gap_between_all_runs_needs_no_t_test) {
  const auto is_rise = [](double least_new, double sampling_variance) {
    return RiseTest(observed({100, 102}, sampling_variance),
                    observed({least_new, 900}, sampling_variance),
                    {.chance = 0.005, .clear_gap = 5})
        .is_beyond_noise();
  };
  BOOST_TEST(is_rise(108, 1));
  BOOST_TEST(!is_rise(106, 1));
  BOOST_TEST(!is_rise(108, 9));
}

BOOST_AUTO_TEST_CASE(a_smaller_rise_needs_more_runs) {
  const auto base = observed({80, 90, 100, 110, 120});
  const auto runs_for = [&base](double rise) {
    return RiseTest(base, pipeline::Observed(base).shift(rise), {.chance = 0.005}).runs_needed();
  };
  BOOST_TEST(runs_for(30) == 9);
  BOOST_TEST(runs_for(15) == 28);
  BOOST_TEST(runs_for(1) == RiseTest::kMostRunsNeeded);
}

BOOST_AUTO_TEST_CASE(a_run_can_be_taken_out_again) {
  const auto rest = observed({80, 100, 120, 500}).remove(500);
  BOOST_TEST(rest.runs == 3.0);
  BOOST_TEST(rest.mean == 100.0);
  BOOST_TEST(rest.variance == 400.0);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
