#include "test/support/fake_perf.h"
#include "test/support/switches.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(record_test, FakePerf)

BOOST_AUTO_TEST_CASE(it_writes_perf_data_with_build_ids_and_keeps_the_one_before) {
  write("perf.data", "old");
  const Outcome outcome = shell(std::string(kWithFakePerf) + "pipex record true; rm app");
  BOOST_TEST(outcome.err == "pipex: wrote perf.data: a recording of 10 samples\n");
  BOOST_TEST(read("perf.data.old") == "old");
  BOOST_TEST(contains(run("pipex buildid-list -i perf.data"), std::string(40, 'a')));
  BOOST_TEST(rows(read("perf.data")) == "5 alloc; 3 draw; 2 parse");
}

BOOST_AUTO_TEST_CASE(it_compresses_and_can_leave_the_cache_alone) {
  faked(
      "pipex record -z -N -v -f --no-itrace --jobs 1 --memory-limit 64M --demangle --inline -o "
      "a.data true; test ! -e .debug");
  BOOST_TEST(contains(run("pipex report --stats -i a.data"), "COMPRESSED"));
}

BOOST_AUTO_TEST_CASE(an_ending_picks_an_export) {
  faked(
      "pipex record -o a.svg --title Mine --reverse true; pipex record -o a.html --source --prefix "
      ". --prefix-strip 1 true");
  BOOST_TEST(contains(read("a.svg"), "Mine"));
  BOOST_TEST(contains(read("a.html"), "<html"));
  BOOST_TEST(
      faked(
          "pipex record --format folded --focus alloc --ignore draw --root parse --hide x --show . "
          "--short-names --collapse-recursion --no-inline --no-demangle true") ==
      "app;parse;alloc 80\n");
}

BOOST_AUTO_TEST_CASE(a_pprof_export_takes_the_users_labels) {
  const std::string profile =
      faked("pipex record --label rack=top-left -o a.pb.gz true; zcat a.pb.gz");
  BOOST_TEST((contains(profile, "rack") && contains(profile, "top-left")));
}

BOOST_AUTO_TEST_CASE(an_export_weighs_waits_and_hands_on_windows) {
  write("stream", SwitchStream(*this).sleeps(0, "main").arrives(1500).pipe());
  BOOST_TEST(faked(R"(pipex record --wall --every 1us -o %n.folded --exec 'cat "$1"' true)") ==
             "app;main 1000\napp;main 500\n");
}

BOOST_AUTO_TEST_CASE(gates_fail_a_run_whose_command_succeeded) {
  for (const char* line : {"pipex record --max-lost 1 --max-unknown 1 --min-samples 11 true",
                           "pipex record --min-samples 11 -o a.svg true"})
    BOOST_TEST(shell(std::string(kWithFakePerf) + line).status == 1);
}

BOOST_AUTO_TEST_CASE(flags_for_the_other_kind_of_output_are_refused) {
  BOOST_TEST(
      contains(refusal("pipex record --focus a true"), "a recording holds no names to reshape"));
  BOOST_TEST(contains(refusal("pipex record --every 1s true"), "need an export"));
  BOOST_TEST(refusal("pipex record -z -o a.svg true") ==
             "-z is for a recording, and not an export");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
