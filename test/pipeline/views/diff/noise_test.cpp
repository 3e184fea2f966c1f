#include <fmt/core.h>

#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(noise_test, Example)

namespace {
// Folded files, which have no sampling noise, with these weights for `parse` and 100 for `draw`.
void write_runs(const std::string& side, const std::vector<int>& weights) {
  for (int run = 0; const int weight : weights)
    Example::write(fmt::format("{}{}", side, run++),
                   fmt::format("app;main;parse {}\napp;main;draw 100\n", weight));
}
}  // namespace

BOOST_AUTO_TEST_CASE(the_total_must_exceed_welchs_margin) {
  // Each side has a variance of 250, so the error is 10; t(0.995, 8) is 3.3554.
  write_runs("base", {80, 90, 100, 110, 120});
  write_runs("near", {113, 123, 133, 143, 153});
  write_runs("far", {114, 124, 134, 144, 154});
  BOOST_TEST(run("pipex diff --base base? --new near? --format json | jq -c '.total | "
                 "[.before.period, .before.runs, .change_percent, .noise_percent]'") ==
             "[200,5,16.5,16.7769]\n");
  const Outcome near = shell("pipex diff --base base? --new near? --fail-total-above 5");
  BOOST_TEST(near.status == 0);
  BOOST_TEST(contains(near.err, "noise between runs explains up to 16.78%: too few runs to tell"));
  BOOST_TEST(shell("pipex diff --base base? --new far? --fail-total-above 5").status == 1);
}

BOOST_AUTO_TEST_CASE(a_share_fails_only_if_it_is_steady) {
  write_runs("base", {100, 101, 99, 100});
  write_runs("steady", {130, 131, 129, 130});
  write_runs("swinging", {60, 250, 90, 200});
  BOOST_TEST(shell("pipex diff --base base? --new steady? --fail-above 2").status == 1);
  const Outcome swinging = shell("pipex diff --base base? --new swinging? --fail-above 2");
  BOOST_TEST(swinging.status == 0);
  BOOST_TEST(contains(swinging.err, "parse rose by"));
}

BOOST_AUTO_TEST_CASE(runs_that_agree_still_have_their_sampling_noise) {
  for (const char* name : {"base0", "base1", "base2"}) write(name, profile());
  for (const char* name : {"new0", "new1", "new2"})
    write(name, started().sample(in("main;draw", 100)).sample(in("main;parse;alloc", 130)).pipe());
  BOOST_TEST(
      shell("pipex diff --base base? --new new? --fail-above 2 --fail-total-above 2").status == 0);
}

BOOST_AUTO_TEST_CASE(further_operands_are_new_runs_and_too_few_are_said_to_be) {
  write_runs("run", {100, 200, 300});
  const Outcome outcome = shell("pipex diff run0 run1 run2");
  BOOST_TEST(outcome.out.starts_with("# Total: 200 before, 350 after"));
  BOOST_TEST(contains(outcome.err, "1 base run and 2 new runs are too few runs"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
