#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(inputs_merging_test, Example)

BOOST_AUTO_TEST_CASE(inputs_of_every_kind_are_summed_and_can_be_told_apart) {
  write("a.data", profile());
  run("pipex export a.data -o b.pb.gz");
  write("c.folded", "app;main;draw 100\n");
  BOOST_TEST(
      run("pipex export -q c.folded - -i b.pb.gz --format folded", profile()) ==
      "app;main;draw 160\napp;main;draw;alloc 80\napp;main;parse 100\napp;main;parse;alloc 160\n");
  BOOST_TEST(table("a.data b.pb.gz c.folded --no-children -g none -s input", "") ==
             "40.00% a.data; 40.00% b.pb.gz; 20.00% c.folded");
  BOOST_TEST(table("a.data b.pb.gz --no-children -g none -n -s sym", "") ==
             "60.00% 10 [.] alloc; 25.00% 4 [.] parse; 15.00% 6 [.] draw");
}

BOOST_AUTO_TEST_CASE(unlike_events_are_never_summed_or_compared) {
  write("clock", profile());
  write("cycles", StreamBuilder({.type = 0}).sample({}).pipe());
  run("pipex export -q cycles -o cycles.pb.gz");
  for (const std::string command : {"report -q", "export -q --format folded", "diff -q"}) {
    for (const char* other : {" clock cycles", " clock cycles.pb.gz"}) {
      const std::string message = refusal("pipex " + command + other);
      BOOST_TEST((contains(message, "cpu-clock") && contains(message, "counts cycles")), message);
    }
  }
}

BOOST_AUTO_TEST_CASE(an_input_that_is_replaced_or_repeated_is_named) {
  write("a", "main;f 1\n");
  write("b", "main;g 1\n");
  const Outcome replaced = shell("pipex export -i a -i b --format folded");
  BOOST_TEST(replaced.out == "main;g 1\n");
  BOOST_TEST(contains(replaced.err, "only the last -i counts, so a is not read"));
  BOOST_TEST(contains(shell("pipex export a ./a --format folded").err, "./a is given twice"));
}

BOOST_AUTO_TEST_CASE(what_needs_more_than_a_file_holds_is_refused) {
  write("a", "main;f 1\n");
  write("recording", profile());
  for (const auto& [words, message] :
       {std::pair("report a --time 1,2 --pid 7",
                  "a is a folded file, to which --time and --pid cannot apply"),
        {"report a --header", "a is a folded file; --header needs a perf recording"},
        {"report recording a --stats",
         "--stats, -D, --tasks, --mmaps and --header-only take only one recording"},
        {"export a -o a.json",
         "a is a folded file, and a Firefox profile needs the timestamps of a recording; use "
         "`pipex record`"},
        {"export recording a --every 1s -o %n.svg", "--every needs a single recording as input"},
        {"export recording a -o a --format folded",
         "a is the input, so it cannot also be the output"}})
    BOOST_TEST(refusal(std::string("pipex ") + words) == message);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
