#include "stages/build_id_injector.h"

#include "stages/process_tracker.h"
#include "test/support/stage_test.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(build_id_injector_test, StageTest)

BOOST_AUTO_TEST_CASE(a_map_goes_out_once_for_each_process_that_was_not_told) {
  StreamBuilder stream;
  stream.map({7, 0x1000, 0x1000, 0, "/used"}).map({7, 0x5000, 0x1000, 0, "/idle"}).fork(8, 7);
  stream.sample({.ip = 0x1004, .time = 1})
      .sample({.ip = 0x1008, .time = 2})
      .fork(9, 7)
      .sample({.pid = 9, .ip = 0x1004, .time = 3})
      .sample({.pid = 8, .ip = 0x1004, .time = 4});
  chain.add<stages::ProcessTracker>(parts);
  chain.add<stages::BuildIdInjector>(parts, stages::BuildIdInjector::Options{});
  BOOST_TEST(trace(stream.pipe()) == "FORK MMAP2 1 2 FORK 3 MMAP2 4");
}

BOOST_AUTO_TEST_CASE(each_mode_writes_the_real_ids) {
  const Binary used = library("used.so", {"work"});
  const Binary idle = library("idle.so", {"rest"});
  const std::string stream = StreamBuilder()
                                 .map(used.code())
                                 .map(idle.code(7, 2 * kBase))
                                 .sample({.ip = used.at("work")})
                                 .pipe();
  const std::string first = used.build_id_hex + ' ' + used.path + '\n';
  const std::string both = first + idle.build_id_hex + ' ' + idle.path + '\n';
  for (const auto& [mode, wanted] : {std::pair("-B", first),
                                     {"-b", first},
                                     {"--mmap2-buildid-all", both},
                                     {"--buildid-all", both}}) {
    BOOST_TEST(run(std::string("pipex inject ") + mode + " | pipex buildid-list", stream) ==
               wanted);
  }
  BOOST_TEST(
      run("pipex inject --known-build-ids 'abcd " + used.path + "' | pipex buildid-list", stream)
          .starts_with("abcd   "));
  BOOST_TEST(run("pipex inject", stream) == stream);
}

BOOST_AUTO_TEST_CASE(a_made_map_has_the_time_and_task_of_its_sample) {
  StreamBuilder stream;
  stream.map({7, 0x1000, 0x3000, 0, "/split"})
      .map({7, 0x2000, 0x1000, 0, "/hole"})
      .sample({.tid = 70, .ip = 0x3004, .time = 5'000'000'000});
  BOOST_TEST(run("pipex inject -B | pipex script -F tid,time --show-mmap-events", stream.pipe()) ==
             "     70     5.000000: PERF_RECORD_MMAP2 7/70: [0x3000(0x1000) @ 0x2000 00:00 0 0]: "
             "r-xp /split\n     70     5.000000: \n");
}

BOOST_AUTO_TEST_CASE(another_hosts_recording_gains_no_id_from_a_local_file) {
  const Binary local = library("a.so", {"work"});
  StreamBuilder stream;
  stream.feature(formats::feature::kHostname, "elsewhere.invalid");
  stream.side(
      RecordType::mmap, 2,
      stream.fields().put(7).put(7).put(kBase).put(u64{1} << 20).put(u64{0}).put_name(local.path));
  BOOST_TEST(!contains(run("pipex inject --mmap2-buildid-all", stream.pipe()), local.build_id));
  BOOST_TEST(
      contains(run("pipex inject --mmap2-buildid-all --symfs /", stream.pipe()), local.build_id));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
