#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(comparison_text_test, Example)

namespace {
// One function grows, one is new, one shrinks, one vanishes and one stays.
void write_five_changes() {
  Example::write("before", "grows 10\nshrinks 50\nvanishes 5\nstays 35\n");
  Example::write("after", "grows 80\nshrinks 30\nappears 20\nstays 70\n");
}
}  // namespace

BOOST_AUTO_TEST_CASE(text_is_a_table_under_the_totals) {
  write_five_changes();
  BOOST_TEST(run("pipex diff before after") == R"(# Total: 100 before, 200 after, +100.00%
# Cause: grows: +30.00 points with its callees, from 10.00% to 40.00%, and +70 in weight
#  Path: grows
# Cause: appears: +10.00 points with its callees, from 0.00% to 10.00%, and +20 in weight
#  Path: appears
# Shares: self
#
#  Before     After   Change  Note       Function
   50.00%    15.00%   -35.00             shrinks
   10.00%    40.00%   +30.00             grows
    0.00%    10.00%   +10.00  new        appears
    5.00%     0.00%    -5.00  vanished   vanishes
   35.00%    35.00%    +0.00             stays
)");
}

BOOST_AUTO_TEST_CASE(what_fails_is_marked_and_shown_below_the_percent_limit_too) {
  write_five_changes();
  BOOST_TEST(shell("pipex diff before after --children --fail-above 5 --fail-total-above 50 "
                   "--percent-limit 50 | grep -v -e Cause: -e Path: -e Note:")
                 .out ==
             R"(# Total: 100 before, 200 after, +100.00% FAIL
# Shares: children
#
#  Before     After   Change  Note       Function
   50.00%    15.00%   -35.00             shrinks
   10.00%    40.00%   +30.00  FAIL       grows
    0.00%    10.00%   +10.00  FAIL, new  appears
)");
}

BOOST_AUTO_TEST_CASE(recordings_give_sample_counts_and_small_changes_are_noise) {
  write("before", profile());
  write("after",
        started().sample(in("alloc", 60)).sample(in("parse", 30)).sample(in("draw", 10)).pipe());
  BOOST_TEST(run("pipex diff before after") ==
             R"(# Total: 200 (10 samples) before, 100 (3 samples) after, -50.00%
# Nothing grew beyond noise.
# Shares: self
#
#  Before     After   Change  Note       Function
   25.00%    30.00%    +5.00  noise      parse
   15.00%    10.00%    -5.00  noise      draw
   60.00%    60.00%    +0.00             alloc
)");
  BOOST_TEST(run("pipex diff before after --format json | jq -c '.total.after, "
                 "[.functions[].exceeds_noise]'") ==
             "{\"period\":100,\"samples\":3,\"runs\":1}\n[false,false,false]\n");
}

BOOST_AUTO_TEST_CASE(markdown_starts_with_the_verdict_of_any_gate) {
  write_five_changes();
  BOOST_TEST(
      shell("pipex diff before after --format markdown --fail-above 20").out ==
      R"(**Failed.** **The total rose by 100.0%,** which is more than sampling noise. Total: 100 before, 200 after, +100.00%

**Cause:** `grows`: +30.00 points with its callees, from 10.00% to 40.00%, and +70 in weight.

**Also:** `appears`: +10.00 points with its callees, from 0.00% to 10.00%, and +20 in weight.

| Function (self share) | Before | After | Change (points) | Note | Change (weight) |
|---|---:|---:|---:|---|---:|
| `grows` | 10.00% | 40.00% | +30.00 | FAIL | +70 |
| `shrinks` | 50.00% | 15.00% | -35.00 |  | -20 |
| `appears` | 0.00% | 10.00% | +10.00 | new | +20 |
| `vanishes` | 5.00% | 0.00% | -5.00 | vanished | -5 |
| `stays` | 35.00% | 35.00% | +0.00 |  | +35 |

Note: one run a side is too few to tell a change from the noise between runs; give --base and --new several.
)");
  BOOST_TEST(run("pipex diff before after --format markdown --fail-above 30")
                 .starts_with("**Passed.** **But the total rose by 100.0%,**"));
  BOOST_TEST(run("pipex diff before before --format markdown").starts_with("Total: "));
}

BOOST_AUTO_TEST_CASE(json_has_every_figure_and_verdict) {
  write_five_changes();
  BOOST_TEST(shell("pipex diff before after -o out.json --fail-above 20").status == 1);
  BOOST_TEST(
      run("jq -c 'del(.functions, .causes, .notes), .functions[1]' out.json") ==
      R"({"failed":true,"shares":"self","event":null,"unit":null,"total":{"before":{"period":100,"samples":null,"runs":1},)"
      R"("after":{"period":200,"samples":null,"runs":1},"change_percent":100,"failed":false,"noise_percent":0,"exceeds_noise":true},"failed_with_callees":[]})"
      "\n"
      R"({"name":"grows","before_percent":10,"after_percent":40,"change_points":30,)"
      R"("new":false,"vanished":false,"exceeds_noise":true,"failed":true,"noise_points":0,)"
      R"("inlining_points":0,"before_period":10,"after_period":80,"change_period":70})"
      "\n");
  BOOST_TEST(
      run("jq -c '.functions | map(select(.new).name), map(select(.vanished).name)' out.json") ==
      "[\"appears\"]\n[\"vanishes\"]\n");
  BOOST_TEST(shell("pipex diff before after --format json --children --fail-total-above 1 "
                   "--percent-limit 60 | jq -c '[.failed, .shares, .total.failed, .functions]'")
                 .out == "[true,\"children\",true,[]]\n");
}

BOOST_AUTO_TEST_CASE(names_cannot_break_a_table_or_json) {
  write("odd", "a|`b`\"\\ 1\n");
  BOOST_TEST(run("pipex diff odd odd --format markdown | tail -1") ==
             "| `` a\\|`b`\"\\ `` | 100.00% | 100.00% | +0.00 |  | +0 |\n");
  BOOST_TEST(run("pipex diff odd odd --format json | jq -r '.functions[].name'") == "a|`b`\"\\\n");
}

BOOST_AUTO_TEST_CASE(a_comment_is_cut_to_its_rows_and_bytes_and_says_so) {
  run(R"(seq 1000 | awk '{ printf "f%d%0300d 1\n", $1, 0 }' >many)");
  const std::string usual = run("pipex diff many many --format markdown");
  BOOST_TEST(occurrences(usual, "| `f") == 20U);
  BOOST_TEST(contains(usual, "980 more functions left out"));
  const std::string longest = run("pipex diff many many --format markdown --top 1000");
  BOOST_TEST((longest.size() > 59'000 && longest.size() <= 60'000));
  BOOST_TEST(contains(longest, "more functions left out"));
  BOOST_TEST(occurrences(run("pipex diff many many --top 1"), " f") == 1000U);
}

BOOST_AUTO_TEST_CASE(a_gate_on_an_input_fails_the_verdict_too) {
  write("whole", profile());
  write("empty", started().pipe());
  BOOST_TEST(shell("pipex diff whole empty --fail-above 2 --format markdown")
                 .out.starts_with("**Failed.** `empty has no samples to compare`."));
  BOOST_TEST(shell("pipex diff whole whole --min-samples 11 --format json | jq .failed").out ==
             "true\n");
  BOOST_TEST(contains(shell("pipex diff empty whole --fail-above 2").out,
                      "# FAIL: empty has no samples to compare\n# There is nothing to compare.\n"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
