#include "test/support/workspace.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(sample_counter_test, Workspace)

namespace {
// Process 7 has three named samples and one with no name; 8 has four with only a named caller.
std::string two_processes(const Binary& a) {
  StreamBuilder stream({.fields = formats::field::kCallchain});
  stream.map(a.code()).fork(8, 7).sample({.ip = 16, .period = 1000});
  for (int i = 0; i < 3; ++i) stream.sample({.ip = a.at("work")});
  for (int i = 0; i < 4; ++i) stream.sample({.pid = 8, .ip = 16, .callers = {a.at("work")}});
  return stream.pipe();
}
}  // namespace

BOOST_AUTO_TEST_CASE(the_unknown_share_counts_leaves_and_ignores_periods) {
  const std::string stream = two_processes(library("a.so", {"work"}));
  BOOST_TEST(shell("pipex report --max-unknown 62.5", stream).status == 0);
  const Outcome failed = shell("pipex report --max-unknown 62", stream);
  BOOST_TEST(failed.status == 1);
  BOOST_TEST(
      failed.err ==
      "pipex: gate failed: standard input: 62.50% of samples have no name (--max-unknown 62)\n");
}

BOOST_AUTO_TEST_CASE(gates_count_only_the_selected_samples) {
  const std::string stream = two_processes(library("a.so", {"work"}));
  for (const std::string command : {"report", "script", "filter"}) {
    BOOST_TEST(
        shell("pipex " + command + " --pid 7 --max-unknown 24 --min-samples 5", stream).err ==
            "pipex: gate failed: standard input: 25.00% of samples have no name (--max-unknown "
            "24)\n"
            "pipex: gate failed: standard input: only 4 samples (--min-samples 5)\n",
        command);
  }
}

BOOST_AUTO_TEST_CASE(a_selection_that_matches_nothing_is_warned_of) {
  const std::string stream = StreamBuilder().sample({}).pipe();
  BOOST_TEST(shell("pipex script --pid 9", stream).err ==
             "pipex: warning: the selection matches no samples\n");
  BOOST_TEST(shell("pipex script --pid 7", stream).err.empty());
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
