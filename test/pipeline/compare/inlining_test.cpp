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

BOOST_AUTO_TEST_CASE(a_function_that_replaces_another_counts_only_by_the_difference) {
  const auto with = [](const std::string& stacks) { return Runs(3, phases(4000) + stacks); };
  const Runs base = with("app;main;render 2000\napp;main;render;copy 500\n");
  BOOST_TEST(judged(base, with("app;main;paint 2000\napp;main;paint;copy 500\n")) == "passed");
  BOOST_TEST(field("[.functions[] | select(.new or .vanished).name]") == R"(["paint","render"])");
  BOOST_TEST(judged(base, with("app;main;paint 700\napp;main;paint;copy 500\n")) ==
             "passed -render");
  const std::string slower = diff_of(base, with("app;main;paint 4500\napp;main;copy 500\n"));
  BOOST_TEST(contains(shell(slower + "--fail-above 2").err,
                      "it replaces a function that cost about 16 points"));
  BOOST_TEST(judged(base, with("app;main;sort;paint 2000\napp;main;copy 500\n")) ==
             "failed +paint -render");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
