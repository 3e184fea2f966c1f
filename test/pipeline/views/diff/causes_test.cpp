#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(causes_test, Example)

namespace {
constexpr const char* kUnchanged =
    "app;main;run;parse 200\napp;main;run;parse;grab 50\napp;main;run;emit "
    "400\napp;main;run;emit;grab 150\napp;main;run;emit;copy 100\napp;main;load 100\n";

std::string causes_after(const Example& example, const std::string& added) {
  Example::write("before", kUnchanged);
  Example::write("after", kUnchanged + added);
  return squeezed(example.run(
      R"q(pipex diff before after --format json | jq -r '.causes[] | "\(.path | join(">")) \(.change_period)"')q"));
}
}  // namespace

BOOST_AUTO_TEST_CASE(the_cause_is_the_deepest_function_with_most_of_the_growth) {
  BOOST_TEST(
      causes_after(
          *this,
          "app;main;run;parse;grab 40\napp;main;run;parse;copy 30\napp;main;run;parse;drop 30\n") ==
      "app>main>run>parse 100");
  BOOST_TEST(causes_after(*this, "app;main;run;emit;copy 90\napp;main;run;emit 10\n") ==
             "app>main>run>emit>copy 90");
  BOOST_TEST(causes_after(*this, "") == "");
}

BOOST_AUTO_TEST_CASE(two_regressions_are_two_causes) {
  BOOST_TEST(causes_after(*this, "app;main;run;parse 120\napp;main;load 80\n") ==
             "app>main>run>parse 120; app>main>load 80");
}

BOOST_AUTO_TEST_CASE(when_all_grows_alike_the_cause_holds_most_of_the_time) {
  BOOST_TEST(causes_after(*this, kUnchanged).starts_with("app>main>run>emit 650"));
}

BOOST_AUTO_TEST_CASE(with_several_runs_growth_that_is_spread_over_callees_fails) {
  for (const char* name : {"base0", "base1", "base2"}) write(name, kUnchanged);
  for (const char* name : {"new0", "new1", "new2"})
    write(name,
          std::string(kUnchanged) +
              "app;main;load;a 15\napp;main;load;b 15\napp;main;load;c 15\napp;main;load;d 15\n");
  const std::string gate = "pipex diff --base base? --new new? --fail-above 2";
  BOOST_TEST(shell(gate).err ==
             "pipex: gate failed: load with its callees rose by 5.09 points, from 10.00% to 15.09% "
             "(--fail-above 2)\n");
  BOOST_TEST(shell(gate + " --no-children").status == 0);
}

namespace {
Outcome judged(const Example& example, const std::string& before, const std::string& after) {
  for (const char* run : {"0", "1", "2"}) {
    Example::write(std::string("base") + run, before);
    Example::write(std::string("new") + run, after);
  }
  return example.shell("pipex diff --base base? --new new? --fail-above 2");
}
}  // namespace

BOOST_AUTO_TEST_CASE(broken_stacks_and_callers_that_only_keep_pace_are_no_cause) {
  const std::string rest = "app;start;hash 450\napp;start;main;sort 300\n";
  const std::string text =
      judged(*this, rest + "app;start;main;compare 200\napp;start;main;lookup 50\n",
             rest +
                 "app;start;main;compare 240\napp;start;main;lookup 110\napp;[unknown];grab "
                 "45\napp;[unknown];drop 44\n")
          .out;
  BOOST_TEST(contains(text, "# Cause: lookup:"));
  BOOST_TEST(!contains(text, "# Cause: main:"));
  BOOST_TEST(!contains(text, "# Cause: [unknown]:"));
}

BOOST_AUTO_TEST_CASE(a_leaf_whose_caller_frame_pointers_skip_is_no_regression) {
  const std::string inlined = "app;start;hash;mix_[i] 450\napp;start;main;sort 550\n";
  const std::string called = "app;start;main;mix 450\napp;start;main;sort 550\n";
  BOOST_TEST(judged(*this, inlined, called).status == 0);
  BOOST_TEST(judged(*this, called, inlined).status == 0);
}

BOOST_AUTO_TEST_CASE(growth_beside_inlining_fails_and_names_both) {
  BOOST_TEST(
      contains(judged(*this, "app;main;hash 50\napp;main;sort 50\n",
                      "app;main;hash;mix_[i] 75\napp;main;sort 50\n")
                   .err,
               "mix rose by 60.00 points, from 0.00% to 60.00%, of which inlining explains 50.00"));
}

BOOST_AUTO_TEST_CASE(a_shared_callee_that_has_not_grown_is_no_cause) {
  BOOST_TEST(contains(judged(*this, "parse;a 50\ndraw;a 50\n", "parse;a 10\ndraw;a 90\n").out,
                      "# Cause: draw: +40.00"));
}

BOOST_AUTO_TEST_CASE(the_allocator_is_named_only_if_it_holds_nearly_all) {
  BOOST_TEST(
      causes_after(
          *this,
          "app;main;run;parse;std::vector<int>::vector;malloc 85\napp;main;run;parse;free 15\n") ==
      "app>main>run>parse 100");
  BOOST_TEST(causes_after(*this, "app;main;run;parse;malloc 99\napp;main;run;parse 1\n") ==
             "app>main>run>parse>malloc 99");
}

BOOST_AUTO_TEST_CASE(work_that_moved_to_a_callee_does_not_make_it_the_cause) {
  BOOST_TEST(
      contains(judged(*this, "main;load;tidy 90\nmain;load 50\nmain;copy 10\nmain;draw 900\n",
                      "main;load 50\nmain;copy;tidy 100\nmain;copy 20\nmain;draw 900\n")
                   .out,
               "# Cause: copy:"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
