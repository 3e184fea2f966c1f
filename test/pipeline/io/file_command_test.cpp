#include "pipeline/io/file_command.h"

#include <thread>

#include "test/support/example.h"

namespace pipex::test {
namespace {
std::string three_windows(const Example& example) {
  StreamBuilder stream = example.with_wall_clock();
  for (const u64 second : {2, 12, 32})
    stream.at(second * 1'000'000'000).sample(example.in("main", second));
  return stream.pipe();
}
}  // namespace

BOOST_FIXTURE_TEST_SUITE(file_command_test, Example)

BOOST_AUTO_TEST_CASE(the_command_gets_each_file_and_its_times) {
  run(R"(pipex export --every 10s -o 'w $(x) %n.folded' --exec 'echo "$1" $PIPEX_WINDOW $PIPEX_WINDOW_START $PIPEX_WINDOW_END $PIPEX_WINDOW_START_NS $PIPEX_WINDOW_END_NS $(cat "$1") >>log')",
      three_windows(*this));
  BOOST_TEST(read("log") ==
             "w $(x) 000000.folded 0 1700000001 1700000011 1700000001000000000 1700000011000000000 "
             "app;main 2\n"
             "w $(x) 000001.folded 1 1700000011 1700000021 1700000011000000000 1700000021000000000 "
             "app;main 12\n"
             "w $(x) 000003.folded 3 1700000031 1700000032 1700000031000000000 1700000031000000000 "
             "app;main 32\n");
}

BOOST_AUTO_TEST_CASE(a_slow_command_holds_no_window_up) {
  const Outcome outcome = shell(
      R"(pipex export --every 10s -o %n.folded --exec 'until [ -e 000003.folded ]; do sleep 0.02; done; cat "$1"')",
      three_windows(*this));
  BOOST_TEST(outcome.out == "app;main 2\napp;main 12\napp;main 32\n");
  BOOST_TEST(!contains(outcome.err, "takes longer than the --every interval"));
}

BOOST_AUTO_TEST_CASE(a_command_that_outlasts_the_interval_is_reported) {
  std::string said;
  pipeline::Messages messages([&said](const std::string& line) { said += line; });
  pipeline::FileCommand command("until [ -e done ]; do sleep 0.02; done",
                                std::chrono::milliseconds(1), messages);
  for (int file = 0; file < 3; ++file) {
    BOOST_TEST(said == "");
    command.run_for("a", {});
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  BOOST_TEST(contains(said, "takes longer than the --every interval"));
  write("done", "");
}

BOOST_AUTO_TEST_CASE(a_failing_command_is_reported_and_loses_no_file) {
  const Outcome outcome =
      shell("pipex export -q --every 10s -o %n.folded --exec 'exit 9'; ls *.folded | wc -l",
            three_windows(*this));
  BOOST_TEST(outcome.out == "3\n");
  BOOST_TEST(occurrences(outcome.err, "the --exec command failed with status 9 for 00000") == 3);
}

BOOST_AUTO_TEST_CASE(files_that_were_finished_before_an_error_get_their_command) {
  const Outcome outcome = shell(
      R"(mkdir 000000 000001; pipex export -q --every 10s -o %n/a.folded --exec 'sleep 0.2; cat "$1"')",
      three_windows(*this));
  BOOST_TEST(contains(outcome.err, "000003/a.folded"));
  BOOST_TEST(outcome.out == "app;main 2\napp;main 12\n");
}

BOOST_AUTO_TEST_CASE(it_runs_for_a_single_file_too_and_cannot_read_the_recording) {
  BOOST_TEST(run(R"(pipex export -o a.folded --exec 'cat; wc -l <"$1"')", profile()) == "4\n");
  BOOST_TEST(refusal("pipex export --format folded --exec true", profile()) ==
             "--exec needs a file; name one with -o");
}

BOOST_AUTO_TEST_CASE(an_interrupt_does_not_end_the_command) {
  BOOST_TEST(run("pipex export -o a.folded --exec 'kill -INT $$; echo sent'", profile()) ==
             "sent\n");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
