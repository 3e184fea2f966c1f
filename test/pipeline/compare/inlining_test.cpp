#include "test/support/judging.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(inlining_test, Judging)

BOOST_AUTO_TEST_CASE(inlining_on_one_side_is_no_regression_but_new_work_is) {
  const std::string inlined = "app;main;parse 601\napp;main;draw 400\n";
  const std::string called = "app;main;parse 201\napp;main;parse;lex 400\napp;main;draw 400\n";
  for (const char* flags : {"--fail-above 5", "--fail-above 5 --children"}) {
    BOOST_TEST(judged({inlined}, {called}, flags) == "passed");
    BOOST_TEST(judged({called}, {inlined}, flags) == "passed");
    BOOST_TEST(judged({inlined}, {inlined + "app;main;parse;lex 400\n"}, flags) == "failed +lex");
  }
}

BOOST_AUTO_TEST_CASE(a_baseline_with_other_inline_settings_is_no_regression) {
  write("recording", inlined_profile());
  run("pipex export recording -o with.folded; pipex export recording --no-inline -o "
      "without.folded; sed -i 's/$/001/; $a app;main;draw 500' *.folded");
  BOOST_TEST(judged({read("without.folded")}, {read("with.folded")}) == "passed");
  BOOST_TEST(contains(run("pipex diff with.folded without.folded --fail-above 1"),
                      "+66.69  inlining   host\n"));
}

BOOST_AUTO_TEST_CASE(a_leaf_whose_caller_frame_pointers_skip_is_no_regression) {
  const Runs inlined(3, "app;start;hash;mix_[i] 451\napp;start;main;sort 550\n");
  const Runs called(3, "app;start;main;mix 451\napp;start;main;sort 550\n");
  BOOST_TEST(judged(inlined, called).starts_with("passed"));
  BOOST_TEST(judged(called, inlined).starts_with("passed"));
}

namespace {
std::string sorts_and_hashes(const std::string& path, int percent = 100) {
  return fmt::format("app;main;{0};sort {1}\napp;main;{0};hash {2}\n", path, 20 * percent + 1,
                     15 * percent);
}
}  // namespace

BOOST_AUTO_TEST_CASE(a_new_caller_of_the_same_functions_is_new_work_and_no_slower_machine) {
  const std::string base = sorts_and_hashes("parse") + sorts_and_hashes("draw");
  for (const int percent : {100, 400}) {
    const std::string more = base + sorts_and_hashes("audit", percent);
    BOOST_TEST(judged({base}, {more}) == "failed +audit");
    BOOST_TEST(judged({more}, {base}) == "passed -audit");
  }
}

BOOST_AUTO_TEST_CASE(a_new_caller_that_takes_work_over_is_no_regression_on_a_slower_machine) {
  const std::string base = sorts_and_hashes("parse") + sorts_and_hashes("draw");
  BOOST_TEST(judged({base}, {sorts_and_hashes("parse", 55) + sorts_and_hashes("parse;lex", 55) +
                             sorts_and_hashes("draw", 55) + sorts_and_hashes("draw;fill", 55)}) ==
             "passed");
  // Under a new outer frame, no path is left to show the machine's speed.
  BOOST_TEST(judged({sorts_and_hashes("draw") + "app;main;parse 2000\n"},
                    {sorts_and_hashes("run;draw", 200) +
                     "app;main;run;parse 2000\napp;main;run;parse;lex 2000\n"}) == "passed");
}

BOOST_AUTO_TEST_CASE(growth_beside_inlining_fails_and_both_are_named) {
  const std::string diff = diff_of({"app;main;hash 5000\napp;main;sort 5001\n"},
                                   {"app;main;hash;mix_[i] 7500\napp;main;sort 5001\n"});
  BOOST_TEST(contains(shell(diff + "--fail-above 2").err, "inlining explains +50.00 points"));
}

BOOST_AUTO_TEST_CASE(a_helper_that_only_one_side_shows_is_no_other_machine) {
  const auto with_helper = [](int parse) {
    std::string stacks;
    for (const auto& [name, cost] : {std::pair("parse", parse), {"draw", 3000}, {"sort", 2000}})
      stacks += fmt::format("app;main;{0} {1}\napp;main;{0};step {2}\n", name, cost / 50 + 1,
                            cost - cost / 50);
    return Runs(3, stacks);
  };
  const auto plain = [](int parse) { return Runs(3, phases(parse, 3001, 2001, 0)); };
  BOOST_TEST(judged(plain(4001), with_helper(4000)) == "passed");
  BOOST_TEST(judged(with_helper(4000), plain(4001)) == "passed");
  BOOST_TEST(judged(with_helper(4000), plain(8001)) == "failed +parse");
  BOOST_TEST(judged(plain(4001), with_helper(8000)).starts_with("failed"));
  // Here the callers have kept their cost, so the helper is new work.
  BOOST_TEST(judged({phases(81, 61, 41, 0)}, with_helper(4000)) == "failed +step");
  // It is so on a slower machine too.
  BOOST_TEST(judged(Runs(3, "app;main;sort 2001\napp;main;parse 1001\n"),
                    Runs(3,
                         "app;main;sort 3001\napp;main;sort;step 1000\n"
                         "app;main;parse 1501\napp;main;parse;step 500\n")) == "failed +step");
}

BOOST_AUTO_TEST_CASE(a_new_frame_around_the_whole_program_raises_no_doubt) {
  BOOST_TEST(judged({"app;main;parse 520\napp;main;draw 193\napp;main;sort 196\n"},
                    {"app;main;run;parse 503\napp;main;run;draw 208\napp;main;run;sort 209\n"},
                    "--fail-above 4") == "passed");
}

BOOST_AUTO_TEST_CASE(more_cut_stacks_fail_only_if_they_are_new_work) {
  const auto with_cut = [](int cut, int whole) {
    std::string stacks = phases(4000);
    for (int leaf = 0; leaf < 20; ++leaf)
      stacks += fmt::format("app;[truncated];f{0} {1}\napp;main;f{0} {2}\n", leaf, cut, whole);
    return Runs(3, stacks);
  };
  BOOST_TEST(judged(with_cut(10, 101), with_cut(101, 10)) == "passed");
  BOOST_TEST(judged(with_cut(101, 10), with_cut(10, 101)) == "passed");
  BOOST_TEST(judged(with_cut(10, 101), with_cut(101, 101)) == "failed +[truncated]");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
