#include "test/support/stage_test.h"
#include "test/support/this_host.h"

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

BOOST_FIXTURE_TEST_CASE(a_map_between_two_checks_of_an_overwritten_file_has_no_version, StageTest) {
  StreamBuilder clock = of_this_host();
  trace(clock.sample({}).pipe());
  recording.origin.modified_at_ns = 0;  // As on a pipe.
  for (const std::string replacing : {"cp copy a.so", "mv copy a.so"}) {
    const Binary a = library("a.so", {"work"});
    formats::MmapRecord map;
    map.path = a.path;
    map.identity = pipeline::file_state(a.path).identity;
    const auto version_at = [&](u64 time) { return context.finder.time_of(map, time).version; };
    const u64 checked = now_on(clock).now();
    const i64 first = version_at(checked);
    run("cp a.so copy; sleep 0.05");
    const u64 unchecked = now_on(clock).now();
    run("sleep 0.05; " + replacing);
    BOOST_TEST(version_at(unchecked) == (replacing.starts_with("mv") ? first : 0));
    BOOST_TEST((first != 0 && version_at(checked) == first));
  }
}

BOOST_AUTO_TEST_CASE(a_file_overwritten_after_the_last_sample_does_not_pass_on_its_id) {
  const Binary other = library("other.so", {"impostor"});
  for (const std::string copy : {"cp", "cp -p"}) {
    const Binary a = library("a.so", {"work"});
    StreamBuilder stream = of_this_host().build_id(other.build_id, a.path).map(a.code());
    // As with perf, the recording's file is there before the copy and is finished after it.
    run("pipex inject -o whole; rm -f in; touch in; sleep 0.05; " + copy +
            " other.so a.so; cat whole >in",
        stream.sample({.ip = a.at("work")}).pipe());
    if (run("stat -c %W in") == "0\n") return;  // The file system keeps no times of birth.
    BOOST_TEST(rows("", "-i in -s sym") == "1 ?");
    BOOST_TEST(rows("", "-i in -s sym --symfs /") == "1 impostor");
    // A change after the recording does not discredit its ID, nor does one before a copy of it.
    run("sleep 0.05; touch a.so; sleep 0.05; rm -f later; cp in later");
    BOOST_TEST(rows("", "-i in -s sym") + rows("", "-i later -s sym") == "1 impostor1 impostor");
  }
}

BOOST_AUTO_TEST_CASE(a_link_from_perfs_cache_is_no_change) {
  const Binary a = library("a.so", {"work"});
  const std::string stream = of_this_host().map(a.code()).sample({.ip = a.at("work")}).pipe();
  run("sleep 0.05; ln a.so cached");
  BOOST_TEST(rows(stream) == "1 work");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
