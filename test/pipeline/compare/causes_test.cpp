#include "test/support/judging.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(causes_test, Judging)

namespace {
constexpr const char* kUnchanged =
    "app;main;run;parse 20001\napp;main;run;parse;grab 5000\napp;main;run;emit 40000\n"
    "app;main;run;emit;grab 15000\napp;main;run;emit;copy 10000\napp;main;load 10000\n";

std::string causes_after(const Judging& judging, const std::string& added) {
  judging.diff_of({kUnchanged}, {kUnchanged + added});
  return judging.field(R"q(.causes[] | "\(.path[1:] | join(">")) \(.change_period)")q", "");
}
}  // namespace

BOOST_AUTO_TEST_CASE(the_cause_is_the_deepest_function_with_most_of_the_growth) {
  BOOST_TEST(causes_after(*this,
                          "app;main;run;parse;grab 4000\napp;main;run;parse;copy 3000\n"
                          "app;main;run;parse;drop 3000\n") == "main>run>parse 10000");
  BOOST_TEST(causes_after(*this, "app;main;run;emit;copy 9000\napp;main;run;emit 1000\n") ==
             "main>run>emit>copy 9000");
  BOOST_TEST(causes_after(*this, "") == "");
}

BOOST_AUTO_TEST_CASE(two_regressions_are_two_causes) {
  BOOST_TEST(causes_after(*this, "app;main;run;parse 12000\napp;main;load 8000\n") ==
             "main>run>parse 12000; main>load 8000");
}

BOOST_AUTO_TEST_CASE(when_all_grows_alike_nothing_is_the_cause) {
  BOOST_TEST(causes_after(*this, kUnchanged) == "");
}

BOOST_AUTO_TEST_CASE(new_code_comes_before_the_old_code_that_it_slows) {
  BOOST_TEST(causes_after(*this, "app;main;run;parse 7000\napp;main;check 4000\n") ==
             "main>check 4000; main>run>parse 7000");
}

BOOST_AUTO_TEST_CASE(growth_that_is_spread_over_callees_fails_their_caller) {
  const std::string spread =
      "app;main;load;a 1500\napp;main;load;b 1500\napp;main;load;c 1500\napp;main;load;d 1500\n";
  const std::string gate = diff_of({kUnchanged}, {kUnchanged + spread}) + "--fail-above 2";
  BOOST_TEST(shell(gate).err ==
             "pipex: gate failed: load: +6.00 points (±0.52) with its callees, from 10000 to 16000 "
             "(--fail-above 2)\n");
  BOOST_TEST(shell(gate + " --no-children").status == 0);
}

BOOST_AUTO_TEST_CASE(broken_stacks_and_callers_that_only_keep_pace_are_no_cause) {
  const std::string rest = "app;start;hash 4501\napp;start;main;sort 3000\n";
  BOOST_TEST(judged(Runs(3, rest + "app;start;main;lookup 500\n"),
                    Runs(3, rest + "app;start;main;lookup 1100\napp;[unknown];malloc 450\n"
                                   "app;[unknown];free 440\n")) == "failed +lookup +malloc +free");
}

BOOST_AUTO_TEST_CASE(a_shared_callee_that_has_not_grown_is_no_cause) {
  BOOST_TEST(judged({"parse;a 501\ndraw;a 500\n"}, {"parse;a 101\ndraw;a 900\n"}) ==
             "failed +draw -parse");
}

BOOST_AUTO_TEST_CASE(the_allocator_is_named_only_if_it_holds_nearly_all) {
  BOOST_TEST(causes_after(*this,
                          "app;main;run;parse;std::vector<int>::vector;malloc 8500\n"
                          "app;main;run;parse;free 1500\n") == "main>run>parse 10000");
  BOOST_TEST(causes_after(*this, "app;main;run;parse;malloc 9900\napp;main;run;parse 100\n") ==
             "main>run>parse>malloc 9900");
}

BOOST_AUTO_TEST_CASE(work_that_moved_to_a_callee_does_not_make_it_the_cause) {
  BOOST_TEST(judged({"main;load;tidy 900\nmain;load 501\nmain;copy 100\nmain;draw 9000\n"},
                    {"main;load 501\nmain;copy;tidy 1000\nmain;copy 200\nmain;draw 9000\n"}) ==
             "failed +copy -load");
}

BOOST_AUTO_TEST_CASE(a_stray_sample_in_a_callee_gives_a_cause_no_second_figure) {
  diff_of({phases(4000)}, {phases(6000) + "app;main;parse;interrupt 9\n"});
  BOOST_TEST(field(".causes[] | [.name, .change_period, .with_callees]") ==
             R"(["parse",2000,false])");
}

BOOST_AUTO_TEST_CASE(a_path_has_one_step_for_a_run_of_unknown_frames) {
  BOOST_TEST(causes_after(*this, "app;main;[unknown];[unknown];[unknown];zip 9000\n") ==
             "main>[unknown]>zip 9000");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
