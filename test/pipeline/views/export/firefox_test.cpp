#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(firefox_test, Example)

namespace {
// `stack` and `frame` follow a thread's tables by their schemas, as the profiler does.
std::string gecko_query(const Example& example, const std::string& stream, const std::string& query,
                        const std::string& flags = "") {
  Example::write("query", R"jq(
def frame($t): $t.frameTable as $f | $f.data[.] | $t.stringTable[.[$f.schema.location]];
def stack($t): if . == null then [] else
  $t.stackTable as $s | $s.data[.] | (.[$s.schema.prefix] | stack($t)) + [.[$s.schema.frame] | frame($t)] end;
def samples: . as $t | .samples.schema as $s | .samples.data[]
  | "\(.[$s.time]) \(.[$s.stack] | stack($t) | join(" > "))";
)jq" + query);
  return example.run("pipex export --format firefox " + flags + " | jq -rcf query", stream);
}
}  // namespace

BOOST_AUTO_TEST_CASE(each_thread_has_its_samples_in_time_order) {
  StreamBuilder stream = started();
  stream.fork(7, 7, 8).fork(20, 7).comm(20, "child");
  const auto add = [&](i32 pid, i32 tid, u64 microseconds, std::string_view stack) {
    auto sample = in(stack);
    sample.pid = pid;
    sample.tid = tid;
    sample.time = 2'000'000'000 + 1000 * microseconds;
    stream.sample(sample);
  };
  add(7, 7, 0, "main;parse;alloc");
  add(7, 8, 250, "draw;alloc");
  add(7, 7, 3005, "main;parse;alloc");
  add(7, 7, 1000, "main;draw");
  add(20, 20, 1500, "main");
  add(7, 8, 2000, "draw");
  BOOST_TEST(
      gecko_query(*this, stream.pipe(), R"q(.threads[] | "\(.name) \(.pid)/\(.tid)", samples)q") ==
      "app 7/7\n"
      "0 main (in app) > parse (in app) > alloc (in libc.so)\n"
      "1 main (in app) > draw (in app)\n"
      "3.005 main (in app) > parse (in app) > alloc (in libc.so)\n"
      "app 7/8\n"
      "0.25 draw (in app) > alloc (in libc.so)\n"
      "2 draw (in app)\n"
      "child 20/20\n"
      "1.5 main (in app)\n");
}

BOOST_AUTO_TEST_CASE(stacks_share_their_prefixes_which_come_first) {
  BOOST_TEST(gecko_query(*this, profile(), ".threads[] | .stackTable.data, .stringTable") ==
             "[[null,0],[0,1],[1,2],[0,3],[3,2]]\n"
             R"q(["main (in app)","parse (in app)","alloc (in libc.so)","draw (in app)"])q"
             "\n");
}

BOOST_AUTO_TEST_CASE(a_table_of_several_parts_is_whole_and_in_order) {
  StreamBuilder stream = started();
  std::string expected;
  for (u32 number = 0; number < 4096; ++number) {
    std::string stack = "main";
    for (u32 shift = 0; shift < 12; shift += 2)
      stack += std::array{";main", ";parse", ";draw", ";alloc"}[(number >> shift) % 4];
    stream.sample(in(stack));
    expected += stack + '\n';
  }
  BOOST_TEST(gecko_query(*this, stream.pipe(),
                         R"q(.threads[] | . as $t | .samples.data[][0] | stack($t)
                            | map(split(" ")[0]) | join(";"))q",
                         "--jobs 2") == expected);
}

BOOST_AUTO_TEST_CASE(frames_are_in_the_category_of_their_mode) {
  BOOST_TEST(
      gecko_query(*this, kernel_profile().pipe(),
                  R"q(.meta.categories as $c | .threads[] | . as $t | .frameTable | .schema as $s
                            | .data[] | "\($t.stringTable[.[$s.location]]): \($c[.[$s.category]].name)")q",
                  "--kallsyms kallsyms") ==
      "main (in app): User\nschedule (in [kernel.kallsyms]): Kernel\n");
}

BOOST_AUTO_TEST_CASE(the_interval_is_a_clocks_period_or_else_the_time_for_each_sample) {
  StreamBuilder stream;
  stream.event("cycles", 0, 0);
  for (const u64 id : {1, 2}) {
    for (const u64 milliseconds : {1000, 1002, 1004, 1012})
      stream.sample({.time = milliseconds * 1'000'000, .period = 250'000, .id = id});
  }
  const std::string query =
      "[.meta | .version, .product, .interval], [.threads[].samples.data | length]";
  BOOST_TEST(gecko_query(*this, stream.pipe(), query) == "[24,\"perf cpu-clock:HG\",0.25]\n[4]\n");
  BOOST_TEST(gecko_query(*this, stream.pipe(), query, "-e cycles") ==
             "[24,\"perf cycles\",3]\n[4]\n");
}

BOOST_AUTO_TEST_CASE(samples_are_in_proportion_to_periods_unless_the_event_follows_time) {
  const auto counts = [this](const std::string& event, const std::vector<u64>& periods) {
    StreamBuilder stream = started().event(event, 0, event == "cpu-clock" ? 1 : 0);
    for (std::size_t at = 0; at < periods.size(); ++at) {
      auto sample = in(at == 0 ? "parse" : "draw");
      sample.tid = static_cast<i32>(7 + at);
      sample.period = periods[at];
      sample.id = 2;
      stream.sample(sample);
    }
    return gecko_query(*this, stream.pipe(),
                       R"q([.threads[] | . as $t | .samples.data[][0] | stack($t)[0][:1]] | add)q");
  };
  BOOST_TEST(counts("instructions", {40, 4, 4, 4, 4, 4}) == "ppppdd\n");
  BOOST_TEST(counts("stalled-cycles-backend", {40, 4, 4, 4, 4, 4}) == "ppppdd\n");
  for (const char* event : {"cycles:u", "cpu-clock"})
    BOOST_TEST(counts(event, {40, 4, 4, 4, 4, 4}) == "pddddd\n");
  BOOST_TEST(counts("instructions", {7, 7, 7}) == "pdd\n");
  BOOST_TEST(counts("instructions", {u64{1} << 33, u64{1} << 33}) == "pd\n");
  BOOST_TEST(counts("instructions", {~u64{0}, 3}) == "pppp\n");
}

BOOST_AUTO_TEST_CASE(the_start_is_on_the_wall_clock_if_the_recording_has_one) {
  BOOST_TEST(gecko_query(*this, StreamBuilder().sample({}).pipe(), ".meta.startTime") == "0\n");
  BOOST_TEST(gecko_query(*this, with_wall_clock().sample({.time = 3'500'000'000}).pipe(),
                         ".meta.startTime") == "1700000002500\n");
}

BOOST_AUTO_TEST_CASE(a_thread_has_its_last_name_whatever_that_holds) {
  const std::string stream = started().sample({}).comm(7, "a\"b\\c\t").sample({}).pipe();
  BOOST_TEST(gecko_query(*this, stream, ".threads[].name") == "a\"b\\c\\x09\n");
}

BOOST_AUTO_TEST_CASE(no_samples_give_no_threads) {
  BOOST_TEST(gecko_query(*this, started().pipe(), ".threads") == "[]\n");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
