#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(comparison_text_test, Example)

namespace {
// One function grows, one is new, one shrinks, one vanishes and two stay.
void write_changes() {
  Example::write("before", "grows 1000\nshrinks 4000\nvanishes 500\nstays 3501\nalso 999\n");
  Example::write("after", "grows 8000\nshrinks 2000\nappears 1500\nstays 3501\nalso 999\n");
}
}  // namespace

BOOST_AUTO_TEST_CASE(text_is_a_table_under_the_totals) {
  write_changes();
  BOOST_TEST(run("pipex diff before after") ==
             R"(# Total: 10000 before, 16000 after, +60.00% (±4.15)
# Cause: grows: +70.00 points (±2.36), from 1000 to 8000
#  Path: grows
# Cause: appears: +15.00 points (±1.24), from 0 to 1500
#  Path: appears
# Faster: shrinks: -20.00 points (±2.27), from 4000 to 2000
#  Path: shrinks
# Faster: vanishes: -5.00 points (±0.77), from 500 to 0
#  Path: vanishes
#
# ------- Self share -------     Cost
#  Before     After   Change (points)  Note       Function
   10.00%    50.00%   +40.00   +70.00             grows
   40.00%    12.50%   -27.50   -20.00             shrinks
    0.00%     9.38%    +9.38   +15.00  new        appears
    5.00%     0.00%    -5.00    -5.00  vanished   vanishes
   35.01%    21.88%   -13.13    +0.00             stays
    9.99%     6.24%    -3.75    +0.00             also
)");
}

BOOST_AUTO_TEST_CASE(what_fails_is_marked_and_shown_below_the_percent_limit_too) {
  write_changes();
  BOOST_TEST(
      shell("pipex diff before after --children --fail-above 5 --fail-total-above 50 "
            "--percent-limit 40 | grep -v -e Cause: -e Path: -e Faster: -e Warning:")
          .out ==
      R"(# Failed. 2 functions grew by more than 5 points of the base's total. The total rose by more than 50%.
# Total: 10000 before, 16000 after, +60.00% (±4.15) FAIL
#
# --- Share with callees ---     Cost
#  Before     After   Change (points)  Note       Function
   10.00%    50.00%   +40.00   +70.00  FAIL       grows
   40.00%    12.50%   -27.50   -20.00             shrinks
    0.00%     9.38%    +9.38   +15.00  FAIL, new  appears
)");
}

BOOST_AUTO_TEST_CASE(by_share_there_is_no_column_of_costs) {
  write_changes();
  BOOST_TEST(run("pipex diff before after --by-share | grep -e Function -e grows") ==
             R"(# Cause: grows: +40.00 points (±1.82), from 10.00% to 50.00%
#  Path: grows
#  Before     After   Change  Note       Function
   10.00%    50.00%   +40.00             grows
)");
}

BOOST_AUTO_TEST_CASE(recordings_give_sample_counts_and_small_changes_are_noise) {
  write("before", profile());
  write("after",
        started().sample(in("alloc", 60)).sample(in("parse", 30)).sample(in("draw", 10)).pipe());
  BOOST_TEST(run("pipex diff before after | head -1")
                 .starts_with("# Total: 200 ns (10 samples) before, 100 ns (3 samples) after"));
  BOOST_TEST(squeezed(run("pipex diff before after | grep -v '^#'")) ==
             "60.00% 60.00% +0.00 -30.00 noise alloc; 25.00% 30.00% +5.00 -10.00 noise parse; "
             "15.00% 10.00% -5.00 -10.00 noise draw");
  BOOST_TEST(run("pipex diff before after --format json | jq -c '.total.after, "
                 "[.functions[].exceeds_noise]'") ==
             "{\"period\":100,\"samples\":3,\"runs\":1}\n[false,false,false]\n");
}

BOOST_AUTO_TEST_CASE(a_failed_comment_has_one_figure_for_a_change_in_its_text_and_table) {
  write_changes();
  BOOST_TEST(shell("pipex diff before after --format markdown --fail-above 20").out ==
             R"(**Failed.** 1 function grew by more than 20 points of the base's total.

**Cause:** `grows`: +70.00 points (±2.36), from 1000 to 8000.

**Also:** `appears`: +15.00 points (±1.24), from 0 to 1500.

**Faster:** `shrinks`: -20.00 points (±2.27), from 4000 to 2000. `vanishes`: -5.00 points (±0.77), from 500 to 0.

Total: 10000 before, 16000 after, +60.00% (±4.15).

**Warning:** 1 base run and 1 new run are too few to measure the noise between runs; use 5 per side.

| Function (self) | Before | After | Change (points) | Note |
|---|---:|---:|---:|---|
| `grows` | 1000 | 8000 | +70.00 ±2.36 | FAIL |
| `shrinks` | 4000 | 2000 | -20.00 ±2.27 |  |
| `appears` | 0 | 1500 | +15.00 ±1.24 | new |
| `vanishes` | 500 | 0 | -5.00 ±0.77 | vanished |
)");
}

BOOST_AUTO_TEST_CASE(a_pass_is_a_comment_of_a_few_lines) {
  write_changes();
  run("for i in 1 2 3 4 5; do cp before a$i; cp before b$i; done");
  BOOST_TEST(
      run("pipex diff --base a? --new b? --format markdown --fail-above 2 "
          "--fail-total-above 5") ==
      R"(**Passed.** No function grew by more than 2 points of the base's total. The total did not rise by more than 5%.

Total: 10000 before, 10000 after, +0.00% (±1.63). Figures are means of 5 base runs and 5 new runs.
)");
  BOOST_TEST(
      contains(run("pipex diff before after --format markdown --fail-above 80"),
               "But the total rose beyond noise, which fails only with --fail-total-above."));
}

BOOST_AUTO_TEST_CASE(json_has_every_figure_and_verdict) {
  write_changes();
  BOOST_TEST(shell("pipex diff before after -o out.json --fail-above 20").status == 1);
  BOOST_TEST(
      run("jq -c 'del(.functions, .causes, .improvements, .notes), .functions[0]' out.json") ==
      R"({"failed":true,"verdict":"failed","runs_needed":null,"reasons":["1 function grew by more than 20 points of the base's total."],"shares":"self","by_share":false,"event":null,"unit":null,"total":{"before":{"period":10000,"samples":null,"runs":1},"after":{"period":16000,"samples":null,"runs":1},"change_percent":60,"failed":false,"noise_percent":4.1534,"exceeds_noise":true},"failed_with_callees":[]}
{"name":"grows","before_percent":10,"after_percent":50,"change_points":40,"new":false,"vanished":false,"exceeds_noise":true,"failed":true,"noise_points":1.8194,"inlining_points":0,"before_period":1000,"after_period":8000,"change_period":7000,"growth_points":70,"growth_noise_points":2.3558,"with_callees":false}
)");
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
             "| `` a\\|`b`\"\\ `` | 1 | 1 | +0.00 |  |\n");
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
  BOOST_TEST(occurrences(run("pipex diff many many --top 1"), "  f") == 1000U);
}

BOOST_AUTO_TEST_CASE(a_gate_on_an_input_fails_the_verdict_too) {
  write("whole", profile());
  BOOST_TEST(shell("pipex diff whole whole --min-samples 11 --format json | jq .failed").out ==
             "true\n");
  BOOST_TEST(shell("pipex diff whole whole --min-samples 11 --format markdown")
                 .out.starts_with("**Failed.** `whole: only 10 samples (--min-samples 11)`."));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
