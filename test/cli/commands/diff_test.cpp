#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(diff_test, Example)

BOOST_AUTO_TEST_CASE(the_ending_of_the_output_picks_the_format_unless_one_is_named) {
  write("side", "a 1\n");
  for (const auto& [words, start] : {std::pair("a.txt", "# Total: "),
                                     {"a.md", "No function grew"},
                                     {"a.json", "{\"failed\":false"},
                                     {"a.svg", "<?xml"},
                                     {"a.md --format text", "# Total: "},
                                     {"a.txt --format flamegraph", "<?xml"}}) {
    BOOST_TEST(
        run(std::string("pipex diff side side --output ") + words + " >printed; cat a.*; rm a.*")
            .starts_with(start),
        words);
    BOOST_TEST(read("printed") == "");
  }
}

BOOST_AUTO_TEST_CASE(a_run_is_named_if_one_side_has_it_twice) {
  write("a", "main;f 1\n");
  write("b", "main;f 1\n");
  BOOST_TEST(contains(shell("pipex diff --base a ./a --new a b").err, "./a is given twice"));
  BOOST_TEST(contains(shell("pipex diff --base a b --new b ./b").err, "./b is given twice"));
  const Outcome distinct = shell("pipex diff --base a b --new a b");
  BOOST_TEST((distinct.status == 0 && !contains(distinct.err, "twice")), distinct.err);
}

BOOST_AUTO_TEST_CASE(children_decide_which_share_is_gated) {
  // `alloc` costs the same, and has moved from one caller to another.
  write("before", "parse;alloc 1000\nmain 1\n");
  write("after", "draw;alloc 1000\nmain 1\n");
  BOOST_TEST(shell("pipex diff before after --fail-above 5 --children --no-children").status == 0);
  BOOST_TEST(shell("pipex diff before after --fail-above 5 --children")
                 .err.starts_with("pipex: gate failed: draw: +99.90 points"));
}

BOOST_AUTO_TEST_CASE(the_percent_limit_hides_what_is_small_on_both_sides) {
  write("before", "large 81\nsmall 9\nwas 10\n");
  write("after", "large 81\nsmall 9\nis 10\n");
  BOOST_TEST(squeezed(run("pipex diff before after --percent-limit 10 | grep -v '^#'")) ==
             "0.00% 10.00% +10.00 +10.00 noise is; 10.00% 0.00% -10.00 -10.00 noise was; "
             "81.00% 81.00% +0.00 +0.00 large");
}

BOOST_AUTO_TEST_CASE(both_sides_count_the_same_event) {
  write("before", StreamBuilder()
                      .event("cycles")
                      .event("misses")
                      .sample({.period = 1, .id = 2})
                      .sample({.period = 2, .id = 3})
                      .pipe());
  write("after", StreamBuilder()
                     .event("misses")
                     .event("cycles")
                     .sample({.period = 6, .id = 2})
                     .sample({.period = 4, .id = 3})
                     .pipe());
  BOOST_TEST(run("pipex diff before after")
                 .starts_with("# Total: 1 ns (1 sample) before, 4 ns (1 sample) after"));
  BOOST_TEST(run("pipex diff before after --event misses")
                 .starts_with("# Total: 2 ns (1 sample) before, 6 ns (1 sample) after"));
  BOOST_TEST(refusal("pipex diff -q before -", profile()) ==
             "before counts cycles, and standard input counts cpu-clock:HG; different events "
             "cannot be merged or compared");
}

BOOST_AUTO_TEST_CASE(script_text_without_periods_is_refused_for_that_reason) {
  write("in", profile());
  BOOST_TEST(refusal("pipex script -i in -F -period >text; pipex diff -q in text") ==
             "in and text both count cpu-clock:HG, but in different units; `perf script` text "
             "needs the period field");
}

BOOST_AUTO_TEST_CASE(no_gate_can_judge_a_side_with_no_samples) {
  write("full", profile());
  write("none", started().pipe());
  BOOST_TEST(shell("pipex diff full none").status == 0);
  for (const char* words : {"full none --fail-above 100", "none full --fail-total-above 100"}) {
    const Outcome outcome = shell(std::string("pipex diff -q ") + words);
    BOOST_TEST(outcome.status == 2);
    BOOST_TEST(outcome.err == "pipex: cannot judge: none has no samples.\n");
  }
}

BOOST_AUTO_TEST_CASE(the_result_names_a_selection_that_could_not_apply_to_one_side) {
  write("base", "app;draw 7\n");
  const Outcome outcome = shell("pipex diff base - --symbols parse --max-unknown 5", profile());
  BOOST_TEST(outcome.out.starts_with("# Total: 7 ns before, 50 ns (2 samples) after"), outcome.out);
  BOOST_TEST(contains(outcome.out, "base is compared without --symbols and --max-unknown, which"),
             outcome.out);
  BOOST_TEST(outcome.err ==
             "pipex: warning: base is a folded file, to which --symbols and --max-unknown cannot "
             "apply\n");
  write("in", profile());
  BOOST_TEST(
      contains(printed("pipex export -i in -o base.pb.gz; pipex diff base.pb.gz in --time 0, "
                       "--fail-above 5 --format markdown"),
               "is compared without `--time`, which"));
}

BOOST_AUTO_TEST_CASE(commands_are_selected_on_a_folded_side_too) {
  write("base", "app;main;draw 70\nother;main;draw 900\n");
  const std::string out = run("pipex diff base - --comms app", profile());
  BOOST_TEST(out.starts_with("# Total: 70 ns before, 200 ns (10 samples) after"), out);
  BOOST_TEST(!contains(out, "compared without"));
}

BOOST_AUTO_TEST_CASE(a_comparison_that_cannot_be_made_is_refused) {
  write("side", "a 1\n");
  write("empty", "");
  for (const auto& [words, message] :
       {std::pair("- -", "only one input can be standard input"),
        {"side missing", "cannot open missing: No such file or directory"},
        {"side empty", "empty is empty"},
        {"- side -o side", "side is an input, so it cannot also be the output"},
        {"side side --format pdf",
         "--format: 'pdf' is not text, markdown, json, flamegraph or html"}}) {
    BOOST_TEST(refusal(std::string("pipex diff ") + words, "a 1\n") == message);
  }
  BOOST_TEST(read("side") == "a 1\n");
}

BOOST_AUTO_TEST_CASE(a_gate_that_cannot_be_exact_is_refused) {
  write("whole", "app;main;parse 5\n");
  write("paths", "app;[pruned];parse 5\n");
  write("functions", "app;[pruned] 5\n");
  const std::string advice = " has [pruned] stacks; export it again with a higher --memory-limit";
  BOOST_TEST(shell("pipex diff paths whole --fail-above 1").status == 0);
  BOOST_TEST(refusal("pipex diff paths whole --fail-above 1 --children") ==
             "--fail-above cannot be checked exactly: paths" + advice);
  BOOST_TEST(refusal("pipex diff -q whole functions --fail-above 1") ==
             "--fail-above cannot be checked exactly: functions" + advice);
  BOOST_TEST(shell("pipex diff whole functions --fail-total-above 1").status == 0);
}

BOOST_AUTO_TEST_CASE(with_no_files_the_last_two_recordings_are_compared) {
  write("perf.data.old", "a 1\n");
  write("perf.data", "a 2\n");
  write("other", "a 3\n");
  BOOST_TEST(run("pipex diff").starts_with("# Total: 1 before, 2 after"));
  BOOST_TEST(run("pipex diff other").starts_with("# Total: 1 before, 3 after"));
  BOOST_TEST(refusal("pipex diff --base other") == "--base and --new must be given together");
  BOOST_TEST(refusal("pipex diff other --base other --new other") ==
             "'other' follows neither --base nor --new");
  BOOST_TEST(refusal("pipex diff --base --new other") == "--base needs a value: FILE...");
}

BOOST_AUTO_TEST_CASE(perfs_ways_to_compute_are_not_taken_for_commands) {
  write("side", profile());
  for (const std::string way : {"ratio", "delta", "wdiff:1,2"})
    BOOST_TEST(refusal("pipex diff -q side side -c " + way).starts_with("-c is --comms here"));
  BOOST_TEST(shell("pipex diff side side -c app --bu .").status == 0);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
