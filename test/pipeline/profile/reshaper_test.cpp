#include <fmt/core.h>
#include <random>

#include "test/support/example.h"

namespace pipex::test {

BOOST_FIXTURE_TEST_SUITE(reshaper_test, Example)

BOOST_AUTO_TEST_CASE(each_pattern_does_the_same_in_all_three_commands) {
  write("in", profile());
  for (const auto& [flags, wanted] : std::initializer_list<std::pair<std::string, const char*>>{
           {"--focus ars", "50 main;parse; 80 main;parse;alloc"},
           {"--focus parse --focus alloc",
            "40 main;draw;alloc; 50 main;parse; 80 main;parse;alloc"},
           {"--ignore 'draw|nothing'", "50 main;parse; 80 main;parse;alloc"},
           {"--hide ^alloc", "70 main;draw; 130 main;parse"},
           {"--show 'main|alloc'", "80 main; 120 main;alloc"},
           {"--root 'draw|alloc'", "80 alloc; 30 draw; 40 draw;alloc"},
           {"--focus alloc --hide alloc --ignore draw", "80 main;parse"},
           {"--root parse --hide parse", "50 [hidden]; 80 alloc"},
           {"--short-names --collapse-recursion -S alloc",
            "40 main;draw;alloc; 80 main;parse;alloc"}}) {
    BOOST_TEST_CONTEXT(flags) {
      BOOST_TEST(stacks(profile(), flags) == wanted);
      run("pipex export -i in -o whole.pb.gz; pipex export -i in -o cut.pb.gz " + flags);
      BOOST_TEST(stacks(read("whole.pb.gz"), flags) == wanted);
      const std::string periods = "--no-children -g none -F period,sym -q";
      BOOST_TEST(
          run(fmt::format("pipex report -i in {} {}", periods, flags)) ==
          run("pipex report -i cut.pb.gz " + periods + (contains(flags, "-S") ? " -S alloc" : "")));
      BOOST_TEST(run("pipex diff in whole.pb.gz --children " + flags) ==
                 run("pipex diff cut.pb.gz cut.pb.gz --children"));
    }
  }
}

BOOST_AUTO_TEST_CASE(a_reports_shares_stay_those_of_all_samples) {
  BOOST_TEST(table("--no-children -g none -s sym --focus draw --hide alloc", profile()) ==
             "35.00% [.] draw");
  BOOST_TEST(rows(profile(), "-s sym --hide alloc -S parse") == "6 parse");
  BOOST_TEST(shell("pipex report --focus draw --min-samples 5", profile()).status == 1);
  BOOST_TEST(shell("pipex report --focus parse --ignore main", profile()).err ==
             "pipex: warning: the selection matches no samples\n");
}

BOOST_AUTO_TEST_CASE(inlined_frames_match_and_outlive_their_host) {
  const std::string stream = inlined_profile();
  BOOST_TEST(rows(stream, "-s sym --focus ^inner") == "1 host");
  BOOST_TEST(rows(stream, "-s sym,srcline --hide ^inner") == "1 host source:3");
  BOOST_TEST(rows(stream, "-s sym --hide ^host") == "1 outer");
  BOOST_TEST(rows(stream, "-s sym --root ^inner") == "1 inner");
  run("pipex export --hide ^host -o out.pb.gz", stream);
  BOOST_TEST(stacks(read("out.pb.gz"), "--no-inline") == "1 main;outer");
}

BOOST_AUTO_TEST_CASE(repeats_and_short_cycles_become_one) {
  for (const auto& [stack, wanted] : {std::pair("a;a;a;b;b", "a;b"),
                                      {"a;b;a;b;a;b;c", "a;b;c"},
                                      {"a;b;a;b;a", "a;b;a"},
                                      {"a;b;b;c;a;b;c;c;d", "a;b;c;d"},
                                      {"a;b;c;a", "a;b;c;a"}})
    BOOST_TEST(stacks(fmt::format("app;{} 5\n", stack), "--collapse-recursion") ==
               std::string("5 ") + wanted);
}

BOOST_AUTO_TEST_CASE(short_names_join_rows_and_patterns_match_either_form) {
  const Binary code = compile("list.so",
                              "template <class T> struct List { static void add() {} };\ntemplate "
                              "struct List<int>; template struct List<char>;\n",
                              "g++ -x c++ -shared -fPIC -nostdlib");
  constexpr u64 kStart = 0x7f2000000000;
  const std::string stream = started()
                                 .map(code.code(7, kStart))
                                 .sample({.ip = code.at("_ZN4ListIiE3addEv", kStart)})
                                 .sample({.ip = code.at("_ZN4ListIcE3addEv", kStart)})
                                 .pipe();
  BOOST_TEST(rows(stream, "-s sym --short-names") == "2 List::add");
  BOOST_TEST(rows(stream, "-s sym --short-names --focus List::add -S List::add") == "2 List::add");
  BOOST_TEST(rows(stream, "-s sym --short-names --focus '<char>'") == "1 List::add");
}

BOOST_AUTO_TEST_CASE(the_first_frame_of_a_folded_stack_matches_if_it_is_spelled_out) {
  write("in", "worker;parse 3\nidle;poll 4\n");
  BOOST_TEST(run("pipex export in --format folded --root worker") == "worker;parse 3\n");
  BOOST_TEST(run("pipex export in --format folded --hide worker --ignore idle") == "parse 3\n");
  BOOST_TEST(run("pipex export in --format folded --ignore r") == "idle;poll 4\n");
}

BOOST_AUTO_TEST_CASE(a_timeline_loses_the_dropped_samples) {
  BOOST_TEST(
      run("pipex export --format firefox --focus draw | jq '[.threads[].samples.data[]] | length'",
          profile()) == "4\n");
}

BOOST_AUTO_TEST_CASE(patterns_see_whole_stacks_under_any_memory_limit) {
  std::mt19937 random(1);
  std::string lines;
  u64 wanted = 0;
  for (int line = 0; line < 30000; ++line) {
    std::string stack = "app;main;";
    for (int depth = 0; depth < 16; ++depth) stack += fmt::format("f{};", random() % 100);
    wanted += contains(stack, ";f7;") ? 1 : 0;
    lines += stack + "leaf 1\n";
  }
  write("in", lines);
  BOOST_TEST(contains(shell("pipex export in -o a.svg --memory-limit 32M").err, "[pruned]"));
  const Outcome outcome =
      shell("pipex export in --format folded --memory-limit 32M --focus '^f7$' --hide ^f");
  BOOST_TEST(outcome.out + outcome.err == fmt::format("app;main;leaf {}\n", wanted));
}

BOOST_AUTO_TEST_CASE(what_cannot_be_honoured_is_refused) {
  BOOST_TEST(refusal("pipex report --hide 'a('", profile()) ==
             "--hide: 'a(' is not a regular expression: missing ): a(");
  BOOST_TEST(refusal("pipex report --focus ''", profile()) == "--focus: the pattern is empty");
  BOOST_TEST(contains(refusal("pipex report --stats --short-names", profile()),
                      "or flags that change stacks"));
}

BOOST_AUTO_TEST_CASE(a_pasted_name_matches_and_so_does_one_without_its_version) {
  const std::string lines =
      "app;Key<int>::operator() 1\napp;clock_gettime@@GLIBC_2.17 2\napp;main 4\n";
  BOOST_TEST(stacks(lines, "--ignore '^clock_gettime$' --ignore 'Key<int>::operator()'") ==
             "4 main");
}

BOOST_AUTO_TEST_CASE(a_pattern_matches_a_cold_part_but_no_go_function_of_that_name) {
  const std::string line = "pipex export --format folded --ignore '^main$'";
  BOOST_TEST(run(line, "_start;main.cold 2\n_start;init 1\n") == "_start;init 1\n");
  BOOST_TEST(run(line, "runtime.main;main.cold 2\n") == "runtime.main;main.cold 2\n");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
