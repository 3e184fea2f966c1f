#include "test/support/workspace.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(selector_test, Workspace)

namespace {
std::string periods(const Workspace& workspace, const std::string& stream,
                    const std::string& flags) {
  return workspace.run("pipex script -F period " + flags + " | xargs | tr -d '\\n'", stream);
}
}  // namespace

BOOST_AUTO_TEST_CASE(tasks_are_selected_by_process_thread_and_current_name) {
  StreamBuilder stream;
  stream.comm(7, "app")
      .fork(7, 7, 70)
      .sample({.period = 1})
      .sample({.tid = 70, .period = 2})
      .sample({.pid = 8, .period = 3});
  stream.comm(7, "renamed").sample({.period = 4});
  BOOST_TEST(periods(*this, stream.pipe(), "--pid 7") == "1 2 4");
  BOOST_TEST(periods(*this, stream.pipe(), "--tid 70,8") == "2 3");
  BOOST_TEST(periods(*this, stream.pipe(), "--comms app") == "1 2");
  BOOST_TEST(periods(*this, stream.pipe(), "--comms app --tid 7") == "1");
}

BOOST_AUTO_TEST_CASE(places_match_the_leaf_but_in_a_report_with_children_any_frame) {
  const Binary a = library("a.so", {"leaf", "root"});
  StreamBuilder stream({.fields = formats::field::kCallchain});
  stream.map(a.code())
      .sample({.ip = a.at("leaf"), .period = 1, .callers = {a.at("root")}})
      .sample({.ip = a.at("root"), .period = 2})
      .sample({.ip = 16, .period = 7});
  BOOST_TEST(periods(*this, stream.pipe(), "--symbols root") == "2");
  BOOST_TEST(periods(*this, stream.pipe(), "--dsos a.so") == "1 2");
  BOOST_TEST(periods(*this, stream.pipe(), "--dsos " + a.path + " --symbols leaf") == "1");
  BOOST_TEST(run("pipex report -q -g none -s sym --symbols root | xargs", stream.pipe()) ==
             "30.00% 20.00% [.] root\n");
}

BOOST_AUTO_TEST_CASE(shares_are_of_the_time_span_whatever_else_is_selected) {
  StreamBuilder stream;
  for (const u64 second : {1, 2, 3, 4})
    stream.sample({.pid = second == 3 ? 8 : 7, .time = second * 1'000'000'000, .period = second});
  BOOST_TEST(periods(*this, stream.pipe(), "--time 2,3") == "2 3");
  BOOST_TEST(run("pipex report -q -s comm --time 2,3 --pid 7 | xargs", stream.pipe()) ==
             "40.00% :7\n");
}

BOOST_AUTO_TEST_CASE(cpus_are_selected_only_if_samples_name_them) {
  StreamBuilder stream({.fields = formats::field::kCpu});
  for (const u32 cpu : {0, 1, 2, 3, 4})
    stream.raw(
        RecordType::sample, 2,
        stream.fields().put(u64{1}).put(u64{0}).put(7).put(7).put(u64{5}).put(cpu).put(0).put(
            u64{10} + cpu));
  BOOST_TEST(periods(*this, stream.pipe(), "--cpu 0,2-3") == "10 12 13");
  BOOST_TEST(run("pipex script -F cpu --cpu 4", stream.pipe()) == "[004] \n");
  const Outcome without = shell("pipex script --cpu 0", StreamBuilder().sample({}).pipe());
  BOOST_TEST(without.status == 2);
  BOOST_TEST(contains(without.err, "--cpu needs samples that name their CPU"));
}

BOOST_AUTO_TEST_CASE(context_switches_are_selected_like_samples) {
  StreamBuilder stream;
  stream.comm(8, "other");
  for (const i32 pid : {7, 8, 7}) stream.side(RecordType::context_switch, 0, stream.fields(), pid);
  const auto switches = [&](const std::string& flags) {
    return run("pipex script --show-switch-events -F tid " + flags + " | awk '{print $1}' | xargs",
               stream.pipe());
  };
  BOOST_TEST(switches("--pid 7") == "7 7\n");
  BOOST_TEST(switches("--comms other") == "8\n");
  BOOST_TEST(switches("--time 1.000003,") == "8 7\n");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
