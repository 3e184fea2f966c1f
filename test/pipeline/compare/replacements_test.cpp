#include "test/support/judging.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(replacements_test, Judging)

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

namespace {
Judging::Runs calling(const std::vector<std::pair<const char*, int>>& callees) {
  std::string stacks;
  for (const auto& [name, cost] : callees) stacks += fmt::format("app;main;{} {}\n", name, cost);
  return Judging::Runs(3, stacks);
}
}  // namespace

BOOST_AUTO_TEST_CASE(of_several_renamed_functions_the_one_that_grew_fails) {
  const Runs base = calling({{"parse", 2301}, {"parse_all", 2300}, {"hash", 1400}, {"send", 1800}});
  const auto renamed = [](int parse, int percent = 100) {
    return calling({{"Parse", parse * percent / 100},
                    {"ParseAll", 23 * percent},
                    {"hash2", 14 * percent},
                    {"app_send", 18 * percent}});
  };
  BOOST_TEST(judged(base, renamed(2301)) == "passed");
  BOOST_TEST(judged(base, renamed(2301, 150)) == "passed");
  BOOST_TEST(judged(base, renamed(4601)) == "failed +Parse");
  BOOST_TEST(contains(shell(diff_of(base, renamed(4601)) + "--fail-above 2").err,
                      "it replaces a function that cost about 29 points"));
  BOOST_TEST(judged(base, renamed(1001)) == "passed -parse");
}

BOOST_AUTO_TEST_CASE(renamed_functions_show_that_the_machine_is_no_slower) {
  BOOST_TEST(judged(calling({{"draw", 4001}, {"send", 1001}, {"parse", 2001}}),
                    calling({{"draw", 8001}, {"send2", 1001}, {"parse2", 2001}})) ==
             "failed +draw");
}

BOOST_AUTO_TEST_CASE(the_most_similar_names_are_paired_first) {
  BOOST_TEST(judged(calling({{"parse", 3001}, {"parse_all", 1001}, {"draw", 6000}}),
                    calling({{"my_parse_all", 3001}, {"parse2", 3001}, {"draw", 6000}})) ==
             "failed +my_parse_all");
}

BOOST_AUTO_TEST_CASE(what_a_pair_leaves_counts_for_the_callers_other_new_functions) {
  BOOST_TEST(judged(calling({{"parse", 4001}, {"draw", 3000}, {"sort", 3000}}),
                    calling({{"parse2", 2001}, {"lex", 2000}, {"draw", 3000}, {"sort", 3000}})) ==
             "passed");
}

BOOST_AUTO_TEST_CASE(a_similar_name_under_another_caller_is_new_work) {
  BOOST_TEST(judged(calling({{"parse", 4001}, {"draw", 3000}, {"sort", 3000}}),
                    calling({{"draw;parse2", 4001}, {"draw", 3000}, {"sort", 3000}})) ==
             "failed +parse2 -parse");
}

BOOST_AUTO_TEST_CASE(functions_that_share_one_growth_show_no_slower_machine) {
  const Runs base = calling({{"aa", 3001}, {"bb", 3000}, {"cc", 3000}, {"kept", 900}});
  diff_of(base, calling({{"xx", 6001}, {"aaron_sort", 3000}, {"zb", 3000}, {"kept", 900}}));
  BOOST_TEST(field("[.verdict, (.notes | length)]") == R"(["inconclusive",0])");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
