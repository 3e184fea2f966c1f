#include "test/support/this_host.h"
#include "test/support/workspace.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(recorded_host_test, Workspace, *needs_perf_events())

BOOST_AUTO_TEST_CASE(a_binary_that_was_overwritten_after_the_run_gives_no_names) {
  const Binary other = library("other.so", {"impostor"});
  const Binary a = library("a.so", {"work"});
  const std::string stream = of_this_host().map(a.code()).sample({.ip = a.at("work")}).pipe();
  BOOST_TEST(rows(stream) == "1 work");
  run("sleep 0.05; cp -p other.so a.so");
  BOOST_TEST(rows(stream) == "1 ?");
  BOOST_TEST(!contains(run("pipex inject -B", stream), other.build_id));
  BOOST_TEST(rows(stream, "-s sym --symfs /") == "1 impostor");
}

BOOST_AUTO_TEST_CASE(a_map_with_no_time_is_as_old_as_the_recording) {
  const Binary a = library("a.so", {"work"});
  StreamBuilder stream = of_this_host();
  const u64 start = stream.now();
  stream.at(0).map(a.code()).at(start).sample({.ip = a.at("work")});
  BOOST_TEST(rows(stream.pipe()) == "1 work");
  run("sleep 0.05; cat a.so >copy; cat copy >a.so");
  BOOST_TEST(rows(stream.pipe()) == "1 ?");
}

BOOST_AUTO_TEST_CASE(of_two_runs_of_an_overwritten_binary_the_second_has_names) {
  const Binary other = library("other.so", {"second"});
  const Binary a = library("a.so", {"first"});
  StreamBuilder stream = of_this_host().map(a.code()).sample({.ip = a.at("first")});
  run("sleep 0.05; cp other.so a.so");
  now_on(stream).map(a.code(8)).sample({.pid = 8, .ip = other.at("second")});
  BOOST_TEST(rows(stream.pipe()) == "1 ?; 1 second");
}

BOOST_AUTO_TEST_CASE(a_link_from_perfs_cache_is_no_change) {
  const Binary a = library("a.so", {"work"});
  const std::string stream = of_this_host().map(a.code()).sample({.ip = a.at("work")}).pipe();
  run("sleep 0.05; ln a.so cached");
  BOOST_TEST(rows(stream) == "1 work");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
