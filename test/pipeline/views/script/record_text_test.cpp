#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(record_text_test, Example)

namespace {
// A sample, and a record or two for each flag that shows them.
StreamBuilder records_of_every_kind() {
  StreamBuilder stream;
  const auto body = [&stream] { return stream.fields(); };
  stream.comm(7, "sh").fork(8, 7).comm(8, "app", true).fork(8, 8, 9).exit(8, 9);
  stream.map({7, 0x400000, 0x2000, 0x1000, "/no/app", 5, "", 42})
      .map({7, 0x500000, 0x1000, 0, "/no/lib.so", 3, "\x01\x23\xab"})
      .side(
          RecordType::mmap, 2,
          body().put(7).put(7).put(u64{0x600000}).put(u64{0x1000}).put(u64{0}).put_name("/no/old"))
      .side(RecordType::mmap, 0x2002,
            body()
                .put(7)
                .put(7)
                .put(u64{0x700000})
                .put(u64{0x1000})
                .put(u64{0})
                .put_name("/no/data"));
  stream.side(RecordType::context_switch, 0, body())
      .side(RecordType::context_switch, 0x2000, body())
      .side(RecordType::context_switch_cpu_wide, 0x6000, body().put(20).put(21))
      .side(RecordType::context_switch_cpu_wide, 0, body().put(30).put(31));
  stream.side(RecordType::lost, 0, body().put(u64{1}).put(u64{12}));
  auto namespaces = body().put(7).put(7).put(u64{7});
  for (u64 index = 0; index < 7; ++index) namespaces.put(u64{4}).put(0xf0 + index);
  stream.side(RecordType::namespaces, 0, namespaces)
      .side(RecordType::cgroup, 0, body().put(u64{33}).put_name("/system.slice"))
      .side(RecordType::ksymbol, 0,
            body()
                .put(u64{0xffffffffc0001000})
                .put(64)
                .put(u16{1})
                .put(u16{0})
                .put_name("bpf_prog_a"));
  return stream.sample({}).round();
}

std::string records_shown_by(const Example& example, const std::string& flag) {
  return example.run("pipex script -F '' " + flag, records_of_every_kind().pipe());
}
}  // namespace

BOOST_AUTO_TEST_CASE(no_record_is_shown_unless_asked_for) {
  BOOST_TEST(run("pipex script -F event", records_of_every_kind().pipe()) == "cpu-clock:HG: \n");
}

BOOST_AUTO_TEST_CASE(task_events) {
  BOOST_TEST(records_shown_by(*this, "--show-task-events") ==
             "PERF_RECORD_COMM: sh:7/7\n"
             "PERF_RECORD_FORK(8:8):(7:7)\n"
             "PERF_RECORD_COMM exec: app:8/8\n"
             "PERF_RECORD_FORK(8:9):(8:8)\n"
             "PERF_RECORD_EXIT(8:9):(1:1)\n");
}

BOOST_AUTO_TEST_CASE(mmap_events) {
  BOOST_TEST(records_shown_by(*this, "--show-mmap-events") ==
             "PERF_RECORD_MMAP2 7/7: [0x400000(0x2000) @ 0x1000 00:00 42 0]: r-xp /no/app\n"
             "PERF_RECORD_MMAP2 7/7: [0x500000(0x1000) @ 0 <0123ab>]: rw-p /no/lib.so\n"
             "PERF_RECORD_MMAP 7/7: [0x600000(0x1000) @ 0]: x /no/old\n"
             "PERF_RECORD_MMAP 7/7: [0x700000(0x1000) @ 0]: r /no/data\n");
}

BOOST_AUTO_TEST_CASE(switch_events) {
  BOOST_TEST(records_shown_by(*this, "--show-switch-events") ==
             "PERF_RECORD_SWITCH IN         \n"
             "PERF_RECORD_SWITCH OUT        \n"
             "PERF_RECORD_SWITCH_CPU_WIDE OUT preempt  next pid/tid:    20/21   \n"
             "PERF_RECORD_SWITCH_CPU_WIDE IN           prev pid/tid:    30/31   \n");
  BOOST_TEST(records_shown_by(*this, "--show-switch-events --pid 8") == "");
}

BOOST_AUTO_TEST_CASE(namespace_events) {
  BOOST_TEST(records_shown_by(*this, "--show-namespace-events") ==
             "PERF_RECORD_NAMESPACES 7/7 - nr_namespaces: 7\n"
             "\t\t[0/net: 4/0xf0, 1/uts: 4/0xf1, 2/ipc: 4/0xf2, 3/pid: 4/0xf3, \n"
             "\t\t 4/user: 4/0xf4, 5/mnt: 4/0xf5, 6/cgroup: 4/0xf6]\n");
}

BOOST_AUTO_TEST_CASE(lost_cgroup_and_round_events) {
  BOOST_TEST(records_shown_by(*this, "--show-lost-events") == "PERF_RECORD_LOST lost 12\n");
  BOOST_TEST(records_shown_by(*this, "--show-cgroup-events") ==
             "PERF_RECORD_CGROUP cgroup: 33 /system.slice\n");
  BOOST_TEST(records_shown_by(*this, "--show-round-events") == "PERF_RECORD_FINISHED_ROUND\n");
}

BOOST_AUTO_TEST_CASE(bpf_events) {
  BOOST_TEST(records_shown_by(*this, "--show-bpf-events") ==
             "PERF_RECORD_KSYMBOL addr ffffffffc0001000 len 64 type 1 flags 0x0 name bpf_prog_a\n");
  StreamBuilder stream;
  stream.side(RecordType::bpf_event, 0, stream.fields().put(u16{1}).put(u16{0}).put(5).put(u64{0}));
  BOOST_TEST(run("pipex script -F '' --show-bpf-events", stream.pipe())
                 .starts_with("PERF_RECORD_BPF_EVENT"));
}

BOOST_AUTO_TEST_CASE(a_record_starts_as_a_sample_does_and_keeps_its_place_in_time) {
  StreamBuilder stream;
  stream.comm(7, "sh").sample({}).comm(7, "app", true).sample({}).exit(7);
  BOOST_TEST(run("pipex script -F comm,tid,time --show-task-events", stream.pipe()) ==
             "              sh       7     1.000001: PERF_RECORD_COMM: sh:7/7\n"
             "              sh       7     1.000002: \n"
             "             app       7     1.000003: PERF_RECORD_COMM exec: app:7/7\n"
             "             app       7     1.000004: \n"
             "             app       7     1.000005: PERF_RECORD_EXIT(7:7):(1:1)\n");
}

BOOST_AUTO_TEST_CASE(a_dump_describes_the_records_that_script_never_shows) {
  StreamBuilder stream;
  const auto words = [&stream](std::initializer_list<u64> values) {
    auto body = stream.fields();
    for (const u64 value : values) body.put(value);
    return body;
  };
  stream.feature(formats::feature::kArch, "x86_64")
      .build_id(std::string(20, '\xab'), "/no/app")
      .raw(RecordType::auxtrace, 0, words({0, 0x40, 0x99, 0, 0}))
      .raw(static_cast<RecordType>(200), 0, words({0}))
      .side(RecordType::throttle, 0, words({5, 1, 6}))
      .side(RecordType::unthrottle, 0, words({5, 1, 6}))
      .side(RecordType::aux, 0, words({0, 0x800, 1}))
      .side(RecordType::lost_samples, 0, words({3}))
      .side(RecordType::callchain_deferred, 0, words({0xc00c1e, 2, 0x10, 0x20}));
  BOOST_TEST(run("pipex report -D | grep -o 'PERF_RECORD_.*'", stream.pipe()) ==
             "PERF_RECORD_ATTR\n"
             "PERF_RECORD_FEATURE 6\n"
             "PERF_RECORD_BUILD_ID abababababababababababababababababababab /no/app\n"
             "PERF_RECORD_AUXTRACE size: 0  offset: 0x40  ref: 0x99\n"
             "PERF_RECORD_UNKNOWN type: 200\n"
             "PERF_RECORD_THROTTLE id: 1\n"
             "PERF_RECORD_UNTHROTTLE id: 1\n"
             "PERF_RECORD_AUX offset: 0 size: 0x800 flags: 0x1\n"
             "PERF_RECORD_LOST_SAMPLES: id:1: lost samples :3\n"
             "PERF_RECORD_CALLCHAIN_DEFERRED cookie: 0xc00c1e nr: 2\n");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
