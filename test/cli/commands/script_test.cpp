#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(script_test, Example)

BOOST_AUTO_TEST_CASE(ns_prints_all_the_digits_of_a_time) {
  const std::string stream = StreamBuilder().sample({.time = 2'000'000'999}).pipe();
  BOOST_TEST(run("pipex script --fields time", stream) == "    2.000000: \n");
  BOOST_TEST(run("pipex script --fields time --ns", stream) == "    2.000000999: \n");
}

BOOST_AUTO_TEST_CASE(a_stack_can_be_hidden_or_cut_to_its_innermost_frames) {
  const std::string stream = started().sample(in("main;parse;alloc")).pipe();
  BOOST_TEST(run("pipex script -F comm,ip,sym --hide-call-graph", stream) ==
             "             app      7f1000001004 alloc\n");
  BOOST_TEST(run("pipex script -F comm,ip,sym --max-stack 2", stream) ==
             "app \n\t    7f1000001004 alloc\n\t    7f0000001104 parse\n\n");
}

BOOST_AUTO_TEST_CASE(the_header_is_that_of_a_report_and_comes_first) {
  const std::string stream = started().sample(in("main", 20)).pipe();
  BOOST_TEST(run("pipex script --header -F period", stream) ==
             run("pipex report --header-only", stream) + "        20 \n");
}

BOOST_AUTO_TEST_CASE(a_symbol_selects_by_the_leaf_and_the_stack_stays_whole) {
  const std::string stream =
      started().sample(in("main;parse;alloc")).sample(in("main;parse")).pipe();
  BOOST_TEST(squeezed(run("pipex script -F ip,sym -S parse", stream)) ==
             "7f0000001104 parse; 7f0000001004 main");
  // The place is looked up for the selection, though it is not printed.
  BOOST_TEST(squeezed(run("pipex script -F time -S parse", stream)) == "1.000005:");
}

BOOST_AUTO_TEST_CASE(several_kinds_of_record_can_be_shown_at_once) {
  StreamBuilder stream;
  stream.comm(7, "app").side(RecordType::lost, 0, stream.fields().put(u64{1}).put(u64{2}));
  BOOST_TEST(run("pipex script -F '' --show-lost-events --show-task-events", stream.pipe()) ==
             "PERF_RECORD_COMM: app:7/7\nPERF_RECORD_LOST lost 2\n");
}

BOOST_AUTO_TEST_CASE(the_header_can_come_alone_and_in_full) {
  StreamBuilder stream = started();
  stream.feature(formats::feature::kMemoryTopology,
                 stream.fields().put(u64{1}).put(u64{4096}).put(u64{0}));
  write("in", stream.sample(in("main")).pipe());
  const std::string usual = run("pipex script -i in --header-only");
  BOOST_TEST(usual == run("pipex report -i in --header-only"));
  const std::string full = run("pipex script -i in --header-only -I");
  BOOST_TEST(full == run("pipex report -i in --header-only -I"));
  BOOST_TEST(full != usual);
  BOOST_TEST(contains(refusal("pipex script --header-only --min-samples 1"), "no gate"));
}

BOOST_AUTO_TEST_CASE(a_dump_has_each_samples_line_after_its_record) {
  const std::string stream = started().sample(in("main", 20)).sample(in("alloc", 30)).pipe();
  BOOST_TEST(squeezed(printed(
                 "pipex script -D -F period | grep -e 'dso:' -e '^ *[0-9]* $' | grep .", stream)) ==
             "...... dso: /app; 20; ...... dso: /libc.so; 30");
}

BOOST_AUTO_TEST_CASE(a_source_line_can_have_its_whole_path) {
  const Binary binary =
      compile("far.so", "#line 5 \"/src/far.c\"\nvoid far(void) {}", "gcc -x c -g -shared -fPIC");
  const std::string stream =
      StreamBuilder().map(binary.code()).sample({.ip = binary.at("far")}).pipe();
  BOOST_TEST(run("pipex script -F ip,srcline", stream).ends_with("\n  far.c:5\n"));
  BOOST_TEST(
      run("pipex script -F ip,srcline --full-source-path", stream).ends_with("\n  /src/far.c:5\n"));
}

BOOST_AUTO_TEST_CASE(a_whole_path_starts_where_the_compiler_ran) {
  for (const std::string version : {"4", "5"}) {
    const Binary binary = compile("near.so", "#line 5 \"src/near.c\"\nvoid near(void) {}",
                                  "gcc -x c -shared -fPIC -gdwarf-" + version);
    BOOST_TEST(printed("pipex script -F ip,srcline --full-source-path",
                       StreamBuilder().map(binary.code()).sample({.ip = binary.at("near")}).pipe())
                   .ends_with("\n  /src/near.c:5\n"));
  }
}

BOOST_AUTO_TEST_CASE(a_module_is_named_by_its_file_and_the_kernel_can_be) {
  library("image", {"_text"});
  const std::string stream = StreamBuilder()
                                 .kernel(kKernelText, 0x1000)
                                 .kernel(kKernelText + 0x1000, 0x1000, "/lib/snd-dummy.ko")
                                 .sample({.ip = kKernelText, .mode = CpuMode::kernel})
                                 .sample({.ip = kKernelText + 0x1000, .mode = CpuMode::kernel})
                                 .pipe();
  BOOST_TEST(squeezed(run("pipex script -F ip,dso -k image", stream)) ==
             "ffffffff81000000 ([kernel.kallsyms]); ffffffff81001000 (/lib/snd-dummy.ko)");
  BOOST_TEST(squeezed(run("pipex script -F ip,dso -k image --show-kernel-path", stream)) ==
             "ffffffff81000000 (image); ffffffff81001000 (/lib/snd-dummy.ko)");
}

BOOST_AUTO_TEST_CASE(a_tracepoint_with_a_hidden_stack_has_no_address_unless_it_is_asked_for) {
  const std::string stream = seeks({5}, field::kCallchain).pipe();
  BOOST_TEST(run("pipex script -G", stream).ends_with("disk:seek: sector=5\n"));
  BOOST_TEST(run("pipex script -G -F +ip", stream).ends_with("sector=5     7f0000001004\n"));
}

BOOST_AUTO_TEST_CASE(a_cgroup_is_named_by_its_path) {
  StreamBuilder stream({.fields = field::kCgroup});
  stream.side(RecordType::cgroup, 0, stream.fields().put(u64{33}).put_name("/web\n"));
  stream.sample({.cgroup = 33}).sample({.cgroup = 34});
  BOOST_TEST(run("pipex script -F cgroup", stream.pipe()) == " /web\\x0a\n unknown\n");
  BOOST_TEST(run("pipex script -F cgroup --format jsonl", stream.pipe()) ==
             "{\"cgroup\":\"/web\\\\x0a\"}\n{\"cgroup\":null}\n");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
