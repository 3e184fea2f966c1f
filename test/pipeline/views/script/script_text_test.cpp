#include "test/support/checks.h"
#include "test/support/tracing_data.h"
#include "test/support/workspace.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(script_text_test, Workspace)

namespace field = formats::field;

namespace {
std::string one_sample(u64 fields = 0) {
  StreamBuilder stream({.fields = fields});
  stream.comm(7, "app").fork(7, 7, 70).map({7, 0x1000, 0x1000, 0, "/bin/gone"});
  return stream
      .sample({.tid = 70, .ip = 0x1004, .time = 12'000'345'678, .period = 250, .callers = {0x3000}})
      .pipe();
}
}  // namespace

BOOST_AUTO_TEST_CASE(a_sample_with_no_callchain_is_one_line) {
  BOOST_TEST(run("pipex script", one_sample()) ==
             "             app      70    12.000345:        250 cpu-clock:HG:              1004 "
             "[unknown] (/bin/gone)\n");
}

BOOST_AUTO_TEST_CASE(a_callchain_has_a_line_for_each_frame_unless_it_is_hidden) {
  const std::string stream = one_sample(field::kCallchain);
  BOOST_TEST(run("pipex script", stream) ==
             "app      70    12.000345:        250 cpu-clock:HG: \n"
             "\t            1004 [unknown] (/bin/gone)\n"
             "\t            3000 [unknown] ([unknown])\n\n");
  BOOST_TEST(run("pipex script -G", stream) == run("pipex script", one_sample()));
}

BOOST_AUTO_TEST_CASE(each_field_has_perfs_width) {
  BOOST_TEST(run("pipex script -F pid,tid", one_sample()) == "      7/70      \n");
  BOOST_TEST(run("pipex script -F pid,misc", one_sample()) == "      7 U     \n");
  BOOST_TEST(run("pipex script -F time --ns", one_sample()) == "   12.000345678: \n");
  BOOST_TEST(run("pipex script -F sw:", one_sample()).empty());
  BOOST_TEST(
      run("pipex script -F time,period",
          StreamBuilder().sample({.time = 1'234'567'000'000'999, .period = ~u64{0}}).pipe()) ==
      "1234567.000000: 18446744073709551615 \n");
}

BOOST_AUTO_TEST_CASE(event_names_are_aligned_to_the_longest) {
  StreamBuilder stream;
  stream.event("short").event("a-much-longer-name").sample({.id = 2}).sample({.id = 3});
  BOOST_TEST(run("pipex script -F event", stream.pipe()) ==
             "             short: \na-much-longer-name: \n");
}

BOOST_AUTO_TEST_CASE(many_threads_keep_their_own_names) {
  StreamBuilder stream;
  std::string wanted;
  for (i32 pid = 1; pid <= 600; ++pid) stream.comm(pid, 'p' + std::to_string(pid));
  for (i32 i = 0; i < 1200; ++i) {
    stream.sample({.pid = 1 + i % 600});
    wanted += 'p' + std::to_string(1 + i % 600) + '\n';
  }
  BOOST_TEST((run("pipex script -F comm | tr -d ' '", stream.pipe()) == wanted));
}

BOOST_AUTO_TEST_CASE(other_records_come_between_the_samples_when_asked_for) {
  StreamBuilder stream;
  stream.comm(7, "app", true)
      .fork(7, 7, 70)
      .sample({})
      .map({7, 0x1000, 0x1000, 0, "/gone"})
      .exit(7, 70);
  stream.side(RecordType::lost, 0, stream.fields().put(u64{1}).put(u64{3}));
  BOOST_TEST(run("pipex script -F comm,tid --show-task-events --show-lost-events", stream.pipe()) ==
             "             app       7 PERF_RECORD_COMM exec: app:7/7\n"
             "             app       7 PERF_RECORD_FORK(7:70):(7:7)\n"
             "             app       7 \n"
             "             app       7 PERF_RECORD_EXIT(7:70):(1:1)\n"
             "             app       7 PERF_RECORD_LOST lost 3\n");
}

BOOST_AUTO_TEST_CASE(a_page_fault_names_the_place_of_its_address) {
  StreamBuilder stream({.fields = field::kAddr});
  stream.event("page-faults", 2)
      .map({7, 0x1000, 0x1000, 0, "[heap]", 3})
      .sample({.id = 2, .address = 0x1008})
      .sample({.address = 0x1008});
  BOOST_TEST(run("pipex script -F addr,dso", stream.pipe()) ==
             "            1008 ([heap])\n            1008\n");
}

BOOST_AUTO_TEST_CASE(a_tracepoint_prints_its_fields_with_kernel_names) {
  write("symbols", "ffffffff81000000 T _text\nffffffff81001000 T idle\n");
  const auto stream_with = [](const Buffer& tracing) {
    StreamBuilder stream({.fields = field::kRaw});
    if (!tracing.empty())
      stream.raw(RecordType::feature, 0, stream.fields().put(u64{1}).put_bytes(tracing).pad_to(8));
    auto body = stream.fields().put(u64{1}).put(u64{0}).put(7).put(7).put(u64{5}).put(u64{1});
    body.put(20).put(u16{9}).put_zeros(6).put(u64{0xffffffff81001010}).put(0);
    std::string bytes =
        stream.kernel(0xffffffff81000000, 0x2000).raw(RecordType::sample, 1, body).pipe();
    // The attr, after the preamble and a record header, becomes that of tracepoint 9.
    return bytes.replace(24, 16, string_of(stream.fields().put(2).put(128).put(u64{9}).bytes()));
  };
  const Buffer call = tracing_data_of({tracepoint_format(
      "call", 9, "\tfield:void * to;\toffset:8;\tsize:8;\tsigned:0;\n", "\"to=%pS\", REC->to")});
  for (const std::string before :
       {"", "pipex inject | ", "pipex inject -o file; pipex inject -i file | "})
    BOOST_TEST(run(before + "pipex script -F event,trace --kallsyms symbols", stream_with(call)) ==
                   "demo:call: to=idle+0x10\n",
               before);
  for (const auto& [key, text] : {std::pair("trace", "to=idle+0x10"), {"to", "idle+0x10"}})
    BOOST_TEST(squeezed(run(std::string("pipex report -q --kallsyms symbols -F ") + key,
                            stream_with(call))) == text);
  BOOST_TEST(run("pipex script -F trace", stream_with({})) == "[no format]\n");
  BOOST_TEST(contains(run("pipex inject -o file 2>&1", stream_with({})),
                      "tracepoints are written as raw events"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
