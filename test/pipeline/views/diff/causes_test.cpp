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

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
