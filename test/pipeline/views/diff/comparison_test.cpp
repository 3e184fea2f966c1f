#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(comparison_test, Example)

namespace {
// The functions of a comparison, each as "NAME BEFORE AFTER".
std::string compared_shares(const Example& example, const std::string& words) {
  return squeezed(example.run(
      "pipex diff --format json " + words +
      R"q( | jq -r '.functions[] | "\(.name) \(.before_percent) \(.after_percent)"')q"));
}

std::string parse_and_draw(const Example& example, int parse, int draw) {
  StreamBuilder stream = example.started();
  for (int i = 0; i < parse + draw; ++i) stream.sample(example.in(i < parse ? "parse" : "draw"));
  return stream.pipe();
}
}  // namespace

BOOST_AUTO_TEST_CASE(the_largest_change_is_first_and_a_rise_precedes_an_equal_fall) {
  write("before", "a 10\nb 10\nfalls 30\nlarge 30\nrises 10\nslips 10\n");
  write("after", "a 20\nb 20\nfalls 30\nlarge 60\nrises 50\nslips 18\nnew 2\n");
  BOOST_TEST(compared_shares(*this, "before after") ==
             "rises 10 25; falls 30 15; new 0 1; slips 10 9; large 30 30; a 10 10; b 10 10");
}

BOOST_AUTO_TEST_CASE(self_shares_sum_a_function_over_its_callers) {
  write("before", profile());
  write("after", started().sample(in("main;alloc", 3)).sample(in("main;draw")).pipe());
  BOOST_TEST(compared_shares(*this, "before after") == "parse 25 0; alloc 60 75; draw 15 25");
  // The command is the root of each stack, and no function.
  BOOST_TEST(compared_shares(*this, "before after --children") ==
             "parse 65 0; alloc 60 75; draw 35 25; main 100 100");
}

BOOST_AUTO_TEST_CASE(with_children_recursion_counts_once) {
  write("before", "main;walk;walk;visit;walk 3\nmain 1\n");
  write("after", "main;walk 1\nmain;visit 1\n");
  BOOST_TEST(compared_shares(*this, "before after --children") ==
             "visit 75 50; walk 75 50; main 100 100");
}

BOOST_AUTO_TEST_CASE(a_recording_equals_its_own_folded_export) {
  write("recording", profile());
  run("pipex export -i recording -o exported.folded");
  BOOST_TEST(compared_shares(*this, "exported.folded recording --children") ==
             "main 100 100; parse 65 65; alloc 60 60; draw 35 35");
}

BOOST_AUTO_TEST_CASE(a_rise_fails_only_beyond_three_standard_errors) {
  // From 50% of 100 samples, three errors are 20.78 points at 70%, and 20.74 at 71%.
  write("base", parse_and_draw(*this, 50, 50));
  BOOST_TEST(shell("pipex diff base - --fail-above 1", parse_and_draw(*this, 70, 30)).status == 0);
  const Outcome failed =
      shell("pipex diff -q base - --fail-above 1", parse_and_draw(*this, 71, 29));
  BOOST_TEST(failed.status == 1);
  BOOST_TEST(
      failed.err ==
      "pipex: gate failed: parse rose by 21.00 points, from 50.00% to 71.00% (--fail-above 1)\n");
}

BOOST_AUTO_TEST_CASE(a_folded_side_is_taken_as_exact) {
  // Only the other side's 100 samples count: three errors are just under 15 points.
  write("base", "app;parse 1\napp;draw 1\n");
  BOOST_TEST(shell("pipex diff base - --fail-above 1", parse_and_draw(*this, 64, 36)).status == 0);
  BOOST_TEST(shell("pipex diff base - --fail-above 1", parse_and_draw(*this, 65, 35)).status == 1);
}

BOOST_AUTO_TEST_CASE(a_rise_of_just_the_threshold_passes) {
  write("before", "a 1\nb 9\n");
  write("after", "a 4\nb 6\n");
  BOOST_TEST(shell("pipex diff before after --fail-above 30").status == 0);
  BOOST_TEST(shell("pipex diff before after --fail-above 29.99").status == 1);
}

BOOST_AUTO_TEST_CASE(the_total_is_gated_apart_from_the_shares) {
  write("before", "a 50\nb 50\n");
  write("after", "a 60\nb 60\n");
  BOOST_TEST(shell("pipex diff before after --fail-above 0 --fail-total-above 20").status == 0);
  BOOST_TEST(shell("pipex diff after before --fail-total-above 0").status == 0);
  const Outcome failed = shell("pipex diff before after --fail-total-above 19.5");
  BOOST_TEST(failed.status == 1);
  BOOST_TEST(failed.err ==
             "pipex: gate failed: the total rose by 20.00% (--fail-total-above 19.5)\n");
}

BOOST_AUTO_TEST_CASE(a_folded_file_may_have_comments_repeats_and_annotations) {
  write("before", "# from a collapser\n\nmain;a_[k] 1\r\nmain;a 2\nmain;operator new 1");
  write("after", "main;a_[j] 1\n");
  BOOST_TEST(compared_shares(*this, "before after") == "a 75 100; operator new 25 0");
}

BOOST_AUTO_TEST_CASE(a_file_that_is_not_folded_is_refused_with_the_reason) {
  write("good", "a 1\n");
  write("words", "a 1\nhello world\n");
  write("huge", "a 10000000000000000000\nb 10000000000000000000\n");
  BOOST_TEST(refusal("pipex diff good words") ==
             R"(words: line 2 is not a folded stack ("a;b;c 123"): "hello world")");
  BOOST_TEST(refusal("pipex diff huge good") ==
             "huge: the weights add up to more than 64 bits can hold");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
