#include <fmt/core.h>
#include <unistd.h>
#include <filesystem>

#include "test/support/this_host.h"
#include "test/support/workspace.h"

namespace pipex::test {

// A process that is gone, whose PID no other run of the tests has.
class PerfMapOwner : public Workspace {
 public:
  ~PerfMapOwner() { std::filesystem::remove(map); }

  StreamBuilder started(StreamBuilder stream = of_this_host()) const {
    return stream.fork(pid, 1).map({pid, kBase, 0x1000, 0, "//anon", 7});
  }
  StreamBuilder::SampleFields in_code() const { return {.pid = pid, .ip = kBase + 4}; }
  void write_map(const std::string& end = "\n") const {
    write(map, fmt::format("{:x} 40 generated{}", kBase, end));
  }
  std::string problem_of(const StreamBuilder& stream) const {
    const std::string said = shell("pipex report", stream.pipe()).err;
    return said.substr(said.find('(') + 1, said.find(')') - said.find('(') - 1);
  }

  i32 pid = 5'000'000 + ::getpid();
  std::string map = fmt::format("/tmp/perf-{}.map", pid);
};

BOOST_FIXTURE_TEST_SUITE(jit_files_test, PerfMapOwner, *needs_perf_events())

BOOST_AUTO_TEST_CASE(a_map_counts_only_if_it_was_written_while_the_process_lived) {
  StreamBuilder stream = started().sample(in_code());
  run("sleep 0.01");
  write_map();
  now_on(stream).exit(pid);
  BOOST_TEST(rows(stream.pipe()) == "1 generated");
  write("in", stream.pipe());
  run("touch -d '1 minute ago' " + map);
  BOOST_TEST(rows(stream.pipe()) == "1 ?");
  BOOST_TEST(problem_of(stream) == "an earlier process wrote its perf map or jitdump");
  run("sleep 0.05; touch " + map);
  BOOST_TEST(rows(stream.pipe()) == "1 ?");
  BOOST_TEST(problem_of(stream) == "a later process wrote its perf map or jitdump");
  BOOST_TEST(!contains(run("pipex script -i in"), "generated"));
  BOOST_TEST(!contains(run("pipex export in --every 1ms -o %n.folded; cat *.folded"), "generated"));
  BOOST_TEST(run("pipex inject -i in --archive kept >out; find kept -name '*.map'") == "");
  BOOST_TEST(rows(stream.pipe(), "-s sym --symfs /") == "1 generated");
}

BOOST_AUTO_TEST_CASE(names_that_are_printed_at_once_wait_for_the_last_exit) {
  StreamBuilder stream = started().fork(pid, pid, pid + 1).sample(in_code()).exit(pid);
  for (int round = 0; round < 3; ++round) stream.round().sample({.pid = 1});
  run("sleep 0.05");
  write_map();
  write("in", now_on(stream).exit(pid, pid + 1).pipe());
  const auto named_by = [this](const std::string& line) {
    return occurrences(run("rm -f *.folded; " + line), "generated");
  };
  const std::array<std::string, 3> lines{
      "cp in copy; pipex script -i copy", "cat in | pipex script",
      "cat in | pipex export --every 1s -o %n.folded; cat *.folded"};
  for (const std::string& line : lines) BOOST_TEST(named_by(line) == 1U, line);
  run("sleep 0.05; touch " + map);
  for (const std::string& line : lines) BOOST_TEST(named_by(line) == 0U, line);
  BOOST_TEST(run("cat in | pipex script") == run("pipex script -i in"));
}

BOOST_AUTO_TEST_CASE(a_map_serves_only_the_last_of_two_processes_with_one_pid) {
  StreamBuilder stream = started().comm(pid, "first").sample(in_code()).exit(pid);
  run("sleep 0.05");
  stream = started(now_on(stream)).comm(pid, "second").sample(in_code());
  write_map();
  write("in", now_on(stream).exit(pid).pipe());
  for (const std::string line : {"pipex script -i in", "cat in | pipex script"})
    BOOST_TEST(run(line + " -F comm,ip,sym | awk '{ print $1, $3 }'") ==
               "first [unknown]\nsecond generated\n");
}

BOOST_AUTO_TEST_CASE(a_map_of_this_host_does_not_serve_another) {
  write_map();
  const StreamBuilder stream =
      started(StreamBuilder().feature(formats::feature::kHostname, "elsewhere.invalid"))
          .sample(in_code());
  BOOST_TEST(rows(stream.pipe()) == "1 ?");
}

BOOST_AUTO_TEST_CASE(a_map_of_another_user_is_not_used) {
  const StreamBuilder stream = started().sample(in_code());
  write_map();
  // Only root can give a file away.
  const bool is_anothers = ::chown(map.c_str(), 12345, 12345) == 0;
  BOOST_TEST(rows(stream.pipe()) == (is_anothers ? "1 ?" : "1 generated"));
}

BOOST_AUTO_TEST_CASE(the_last_line_needs_no_line_break_once_the_process_has_ended) {
  const StreamBuilder ended = started().sample(in_code());
  write_map("");
  BOOST_TEST(rows(ended.pipe()) == "1 generated");
  std::filesystem::remove(map);
  pid = ::getpid();
  map = fmt::format("/tmp/perf-{}.map", pid);
  write_map("");
  BOOST_TEST(rows(started().sample(in_code()).pipe()) == "1 ?");
}

BOOST_AUTO_TEST_CASE(a_map_that_is_written_at_exit_names_the_samples_of_a_live_stream) {
  StreamBuilder stream = started().sample(in_code()).sample({.pid = pid, .ip = kBase + 8});
  write("in", stream.round().round().round().pipe());
  const Outcome outcome = shell(fmt::format(
      "(cat in; sleep 0.5; echo '{:x} 40 generated' >{}) | pipex export --format folded", kBase,
      map));
  BOOST_TEST(outcome.out == fmt::format(":{};generated 2\n", pid));
  BOOST_TEST(outcome.err == "");
}

BOOST_AUTO_TEST_CASE(a_live_reader_follows_a_map_that_has_grown_since_it_was_archived) {
  StreamBuilder stream = started().sample(in_code()).sample({.pid = pid, .ip = kBase + 0x44});
  run("sleep 0.01");
  write_map();
  run("pipex inject --archive kept >out", stream.pipe());
  write_map(fmt::format("\n{:x} 40 later\n", kBase + 0x40));
  BOOST_TEST(rows(stream.pipe(), "-s sym --buildid-dir kept") == "1 generated; 1 later");
  write(map, fmt::format("{:x} 80 of_another_process\n", kBase));
  BOOST_TEST(!contains(rows(stream.pipe(), "-s sym --buildid-dir kept"), "another"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
