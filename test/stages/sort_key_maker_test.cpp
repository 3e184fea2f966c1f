#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(sort_key_maker_test, Example)

BOOST_AUTO_TEST_CASE(the_parent_is_the_first_match_in_the_order_of_the_graph) {
  BOOST_TEST(table("-g none --no-children -p '^parse' -s sym", profile()) ==
             "40.00% [.] alloc parse; 25.00% [.] parse parse; 20.00% [.] alloc [other]; 15.00% [.] "
             "draw [other]");
  BOOST_TEST(table("-g none --no-children --parent 'main|draw' -s parent", profile()) ==
             "65.00% main; 35.00% draw");
  BOOST_TEST(table("-g none,caller --no-children -p 'main|draw' -s parent", profile()) ==
             "100.00% main");
  BOOST_TEST(table("-g none --no-children -p draw -x -s parent", profile()) == "35.00% draw");
  BOOST_TEST(contains(refusal("pipex report -x", started({}).sample({}).pipe()),
                      "the sort key 'parent' needs callchains"));
}

BOOST_AUTO_TEST_CASE(time_goes_in_steps) {
  StreamBuilder stream = started({});
  for (const u64 time : {2'010'000'000, 2'090'000'000, 2'100'000'000})
    stream.sample({.time = time});
  BOOST_TEST(table("-F sample,time", stream.pipe()) == "2 2.000000; 1 2.100000");
  BOOST_TEST(table("-F sample,time --time-quantum 1s --ns", stream.pipe()) == "3 2.000000000");
}

BOOST_AUTO_TEST_CASE(a_socket_is_that_of_the_cpu) {
  StreamBuilder stream = started({.fields = field::kCpu});
  stream.feature(formats::feature::kCpuCount, stream.fields().put(2).put(2));
  stream.feature(formats::feature::kCpuTopology,
                 stream.fields().put(0).put(0).put(0).put(0).put(0).put(1));
  for (const u32 cpu : {1, 1, 1, 0, 0, 9}) stream.sample({.cpu = cpu});
  BOOST_TEST(table("-F sample,socket", stream.pipe()) == "3 001; 2 000; 1 -001");
}

BOOST_AUTO_TEST_CASE(a_cgroup_is_named_by_its_record) {
  StreamBuilder stream = started({.fields = field::kCgroup});
  stream.side(RecordType::cgroup, 0, stream.fields().put(u64{5}).put_name("/web"));
  for (const u64 cgroup : {5, 5, 6}) stream.sample({.cgroup = cgroup});
  BOOST_TEST(table("-F sample,cgroup", stream.pipe()) == "2 /web; 1 unknown");
  BOOST_TEST(contains(refusal("pipex report -s cgroup", profile()), "--all-cgroups"));
}

BOOST_AUTO_TEST_CASE(a_tracepoints_fields_are_keys) {
  const std::string stream = seeks({-5, 7, 7}).pipe();
  for (const char* key : {"sector", "disk:seek.sector", "seek.sector/raw", "'seek.*'",
                          "trace_fields", "sector --raw-trace"})
    BOOST_TEST(table(std::string("-s ") + key, stream) == "66.67% 7; 33.33% -5", key);
  BOOST_TEST(run("pipex report -s sector --format json | jq -c '[.events[].rows[].sector]'",
                 stream) == "[7,-5]\n");
  BOOST_TEST(
      contains(refusal("pipex report -s other.sector", stream), "pipex has no key 'other.sector'"));
}

BOOST_AUTO_TEST_CASE(memory_accesses_weigh_their_latency) {
  constexpr u64 kHitInL2 = 2 << 5 | 2 << 19 | u64{10} << 26 | u64{2} << 33;
  StreamBuilder stream = started({.fields = field::kAddr | field::kWeight | field::kDataSource});
  stream.sample({.ip = at("main"),
                 .period = 1000,
                 .address = at("parse", 8),
                 .weight = 10,
                 .data_source = kHitInL2});
  stream.sample({.ip = at("draw"),
                 .address = 0x6000,
                 .weight = 30,
                 .data_source = (4 | 0x80) << 5 | 2 << 24 | u64{2} << 40});
  BOOST_TEST(
      table("--mem-mode", stream.pipe()) ==
      "75.00% 30 Local RAM miss [.] draw app [.] 0x0000000000006000 [unknown] N/A N/A Yes Data 0 "
      "0; "
      "25.00% 10 L2 hit [.] main app [.] parse+0x8 app None L1 hit No N/A 0 0");
  BOOST_TEST(contains(refusal("pipex report --mem-mode", profile()), "record with -d"));
}

BOOST_AUTO_TEST_CASE(unresolved_samples_and_callers_can_be_left_out) {
  StreamBuilder stream = started().sample({.ip = 0x1234});
  stream.sample({.ip = at("draw"), .callers = {0x1234, at("main")}});
  BOOST_TEST(table("-U --no-children -s sym -g folded", stream.pipe()) ==
             "100.00% [.] draw; 100.00% draw;main");
}

BOOST_AUTO_TEST_CASE(an_inlined_function_can_be_the_parent) {
  BOOST_TEST(table("-g none --no-children -p '^outer' -s parent", inlined_profile()) ==
             "100.00% outer");
}

BOOST_AUTO_TEST_CASE(a_parent_that_no_sample_has_is_pointed_out) {
  BOOST_TEST(contains(shell("pipex report -x", profile()).err, "-x leaves no samples"));
  BOOST_TEST(shell("pipex report -x -p draw", profile()).err == "");
}

BOOST_AUTO_TEST_CASE(the_raw_trace_is_the_fields_and_their_values) {
  BOOST_TEST(table("-s trace --raw-trace", seeks({-5, 7, 7}).pipe()) ==
             "66.67% sector=7; 33.33% sector=-5");
  BOOST_TEST(table("--raw-trace", seeks({7}).pipe()) == "100.00% 7");
}

BOOST_AUTO_TEST_CASE(a_figure_between_two_keys_sorts_within_the_first) {
  StreamBuilder stream = started({}).comm(7, "a").comm(8, "b").sample({.time = 2'000'000'000});
  for (const auto& [second, period] : {std::pair<u64, u64>(2, 5), {3, 9}})
    stream.sample({.pid = 8, .tid = 8, .time = second * 1'000'000'000, .period = period});
  BOOST_TEST(table("-F time,period,comm --time-quantum 1000000000", stream.pipe()) ==
             "2.000000 5 b; 2.000000 1 a; 3.000000 9 b");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
