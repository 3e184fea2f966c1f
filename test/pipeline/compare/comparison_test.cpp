#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(comparison_test, Example)

namespace {
// The functions of a comparison, each as "NAME BEFORE AFTER".
std::string compared_shares(const Example& example, const std::string& words) {
  return squeezed(example.run(
      "pipex diff --by-share --format json " + words +
      R"q( | jq -r '.functions[] | "\(.name) \(.before_percent) \(.after_percent)"')q"));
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

BOOST_AUTO_TEST_CASE(the_total_is_gated_apart_from_the_functions) {
  write("before", "a 4999\nb 5001\n");
  write("after", "a 5999\nb 6001\n");
  BOOST_TEST(shell("pipex diff before after --fail-above 0 --fail-total-above 20").status == 0);
  BOOST_TEST(shell("pipex diff after before --fail-total-above 0").status == 0);
  const Outcome failed = shell("pipex diff before after --fail-total-above 19.5");
  BOOST_TEST(failed.status == 1);
  BOOST_TEST(failed.err ==
             "pipex: gate failed: the total rose by 20.00% (--fail-total-above 19.5)\n");
}

BOOST_AUTO_TEST_CASE(new_and_vanished_go_by_total_time_and_only_beyond_noise) {
  write("before", "main;stays 9001\nmain;leaf;below 500\nmain;gone 500\nmain;rare 2\n");
  write("after", "main;stays 9001\nmain;leaf 500\nmain;fresh 500\nmain;seldom 2\n");
  BOOST_TEST(run("pipex diff before after --format json | "
                 "jq -c '.functions | map(select(.new).name), map(select(.vanished).name)'") ==
             "[\"fresh\"]\n[\"gone\"]\n");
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
