#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(export_test, Example)

BOOST_AUTO_TEST_CASE(the_ending_of_the_output_picks_the_format_unless_one_is_named) {
  write("in", profile());
  for (const auto& [words, start] : {std::pair("a.folded", "app;main;draw 30\n"),
                                     {"a.collapsed", "app;main;draw 30\n"},
                                     {"a.svg", "<?xml"},
                                     {"a.json", "{\"meta\":"},
                                     {"a.pprof", "\x1f\x8b"},
                                     {"a.pb.gz", "\x1f\x8b"},
                                     {"a.svg --format folded", "app;main;draw 30\n"},
                                     {"a.txt --format flamegraph", "<?xml"}}) {
    BOOST_TEST(
        run(std::string("pipex export -i in --output ") + words + " >printed; cat a.*; rm a.*")
            .starts_with(start),
        words);
    BOOST_TEST(read("printed") == "");
  }
}

BOOST_AUTO_TEST_CASE(the_event_is_the_first_with_samples_or_the_named_one) {
  StreamBuilder stream;
  stream.event("cycles:u")
      .event("misses")
      .sample({.period = 5, .id = 3})
      .sample({.period = 2, .id = 2});
  const Outcome first = shell("pipex export --format folded", stream.pipe());
  BOOST_TEST(first.out == ":7;[unknown] 2\n");
  BOOST_TEST(first.err ==
             "pipex: warning: only cycles:u is used, and not misses; choose with --event\n");
  const Outcome named = shell("pipex export --format folded --event misses", stream.pipe());
  BOOST_TEST(named.out == ":7;[unknown] 5\n");
  BOOST_TEST(named.err == "");
  BOOST_TEST(run("pipex export --format folded -e cycles", stream.pipe()) == ":7;[unknown] 2\n");
  BOOST_TEST(
      refusal("pipex export --format folded -e miss", stream.pipe()) ==
      "standard input has no unique event named 'miss'; it has cpu-clock:HG, cycles:u, misses");
}

BOOST_AUTO_TEST_CASE(each_window_has_only_its_own_samples) {
  StreamBuilder stream = started();
  for (const auto& [function, time] : {std::pair<const char*, u64>("main", 2'000'000'000),
                                       {"parse", 2'999'999'999},
                                       {"main", 3'000'000'000},
                                       {"draw", 5'500'000'000}})
    stream.sample({.ip = at(function), .time = time});
  BOOST_TEST(run("pipex export --every 1s -o %n-%n.folded; grep . *.folded", stream.pipe()) ==
             "000000-000000.folded:app;main 1\n"
             "000000-000000.folded:app;parse 1\n"
             "000001-000001.folded:app;main 1\n"
             "000003-000003.folded:app;draw 1\n");
}

BOOST_AUTO_TEST_CASE(an_export_that_cannot_be_written_is_refused) {
  write("in.json", profile());
  for (const auto& [flags, message] :
       {std::pair("",
                  "name a --format (folded, flamegraph, html, pprof, firefox), or give -o a known "
                  "extension"),
        {"-o a.txt",
         "name a --format (folded, flamegraph, html, pprof, firefox), or give -o a known "
         "extension"},
        {"--format svg",
         "--format: pipex has no format 'svg'; it has folded, flamegraph, html, pprof, firefox"},
        {"--every 1s -o a.svg", "--every needs an -o name with %n in it, for the window's number"},
        {"-o in.json", "in.json is the input, so it cannot also be the output"}}) {
    BOOST_TEST(refusal(std::string("pipex export -i in.json ") + flags) == message);
  }
  BOOST_TEST((read("in.json") == profile()));
  const Outcome terminal = shell("script -qec 'pipex export -i in.json --format pprof' /dev/null");
  BOOST_TEST(terminal.status == 2);
  BOOST_TEST(terminal.out == "pipex: this format is binary; name a file with -o\r\n");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
