#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(name_matching_test, Example)

namespace {
int status_of(const Example& example, const std::string& before, const std::string& after,
              const std::string& flags = "") {
  Example::write("before", before);
  Example::write("after", after);
  return example.shell("pipex diff before after --fail-above 5 " + flags).status;
}
}  // namespace

BOOST_AUTO_TEST_CASE(the_parts_and_tiers_of_a_function_are_one) {
  BOOST_TEST(status_of(*this, "app;f.part.0 6\napp;f.cold 1\napp;g 3\n",
                       "app;f.llvm.12 7\napp;g 3\n") == 0);
  BOOST_TEST(status_of(*this, "node;JS:~f /a/w.js:1:9 5\nnode;JS:*f /a/w.js:1:9 5\n",
                       "node;JS:^f /b/w.js:2:9 10\n") == 0);
}

BOOST_AUTO_TEST_CASE(script_functions_of_one_name_are_paired_by_their_order) {
  const std::string before = "node;JS:* /a/w.js:1:9 8\nnode;JS:* /a/w.js:2:9 2\n";
  BOOST_TEST(status_of(*this, before, "node;JS:* /b/w.js:2:9 8\nnode;JS:* /b/w.js:3:9 2\n") == 0);
  BOOST_TEST(status_of(*this, before, "node;JS:* /b/w.js:2:9 2\nnode;JS:* /b/w.js:3:9 8\n") == 1);
}

BOOST_AUTO_TEST_CASE(scripts_of_one_name_in_two_directories_stay_apart) {
  const std::string before = "py;py::run:/1/a/job.py 8\npy;py::run:/1/b/job.py 2\n";
  BOOST_TEST(status_of(*this, before, "py;py::run:/2/a/job.py 8\npy;py::run:/2/b/job.py 2\n") == 0);
  BOOST_TEST(status_of(*this, before, "py;py::run:/2/a/job.py 2\npy;py::run:/2/b/job.py 8\n") == 1);
}

BOOST_AUTO_TEST_CASE(inlining_on_one_side_is_no_regression_but_new_work_is) {
  const std::string inlined = "app;main;parse 60\napp;main;draw 40\n";
  const std::string called = "app;main;parse 20\napp;main;parse;lex 40\napp;main;draw 40\n";
  for (const char* flags : {"", "--children"}) {
    BOOST_TEST(status_of(*this, inlined, called, flags) == 0);
    BOOST_TEST(status_of(*this, called, inlined, flags) == 0);
    BOOST_TEST(status_of(*this, inlined, inlined + "app;main;parse;lex 40\n", flags) == 1);
  }
}

BOOST_AUTO_TEST_CASE(a_baseline_with_other_inline_settings_is_no_regression) {
  write("recording", inlined_profile());
  run("pipex export recording -o with.folded; pipex export recording --no-inline -o "
      "without.folded");
  BOOST_TEST(shell("pipex diff without.folded with.folded --fail-above 1").status == 0);
  BOOST_TEST(contains(run("pipex diff with.folded without.folded --fail-above 1"), "inlining"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
