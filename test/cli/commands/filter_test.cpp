#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(filter_test, Example)

BOOST_AUTO_TEST_CASE(only_the_maps_that_the_kept_samples_use_are_written) {
  const std::string maps = " | pipex script -F '' --show-mmap-events | sed 's/.* //'";
  BOOST_TEST(printed("pipex filter --symbols parse" + maps, profile()) == "/app\n");
  // A caller's map is used too.
  BOOST_TEST(printed("pipex filter --symbols alloc" + maps + " | sort", profile()) ==
             "/app\n/libc.so\n");
}

BOOST_AUTO_TEST_CASE(kept_samples_have_their_stacks_periods_and_commands) {
  BOOST_TEST(run("pipex filter --dsos libc.so | pipex export --format folded", profile()) ==
             "app;main;draw;alloc 40\napp;main;parse;alloc 80\n");
}

BOOST_AUTO_TEST_CASE(a_symbol_is_matched_as_it_would_be_printed) {
  const std::string stream = started().sample(in(kPaint)).sample(in("main")).pipe();
  const auto kept = [&](const std::string& flags) {
    return rows(run("pipex filter " + flags, stream));
  };
  BOOST_TEST(kept("--no-demangle -S main,_ZN2ui5paintEv") == "1 main; 1 ui::paint");
  BOOST_TEST(kept("--no-demangle -S main,ui::paint") == "1 main");
  BOOST_TEST(kept("--no-demangle --demangle -S ui::paint") == "1 ui::paint");
}

BOOST_AUTO_TEST_CASE(a_symbol_is_the_outer_function_with_or_without_inlining) {
  const std::string stream = inlined_profile();
  for (const std::string flag : {"--inline", "--no-inline"}) {
    BOOST_TEST(stacks(run("pipex filter -S host " + flag, stream)) == "1 main;host;outer;inner");
    BOOST_TEST(stacks(run("pipex filter -S inner " + flag, stream)) == "");
  }
}

BOOST_AUTO_TEST_CASE(gates_count_the_kept_samples) {
  BOOST_TEST(shell("pipex filter -S draw --min-samples 3", profile()).status == 0);
  BOOST_TEST(shell("pipex filter -S draw --min-samples 4", profile()).status == 1);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
