#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(report_test, Example)

BOOST_AUTO_TEST_CASE(keys_and_fields_replace_the_defaults_or_add_to_them) {
  const std::string stream = started({}).sample(in("parse", 20)).pipe();
  for (const auto& [flags, expected] :
       {std::pair("", "100.00% app app [.] parse"),
        {"--stdio", "100.00% app app [.] parse"},
        {"--sort sym,comm", "100.00% [.] parse app"},
        {"--sort +srcline", "100.00% app app [.] parse parse.c:20"},
        {"--fields period,sym", "20 [.] parse"},
        {"--fields period --sort srcfile", "20 parse.c"},
        {"--fields +period", "100.00% 20 app app [.] parse"},
        {"--show-total-period --show-nr-samples -s sym", "100.00% 1 20 [.] parse"},
        {"-s sym,symbol --field-separator @", "100.00%@[.] parse"}}) {
    BOOST_TEST(table(flags, stream) == expected);
  }
}

BOOST_AUTO_TEST_CASE(children_are_on_with_callchains_unless_the_fields_leave_them_out) {
  const std::string stream = started().sample(in("main;parse")).pipe();
  BOOST_TEST(table("-s sym --no-children --children", stream) ==
             "100.00% 0.00% [.] main; 100.00% 100.00% [.] parse");
  BOOST_TEST(table("-F overhead,sym", stream) == "100.00% [.] parse");
  BOOST_TEST(table("-F overhead,sym --children", stream) == "100.00% [.] parse; 0.00% [.] main");
  BOOST_TEST(table("-s sym --children", started({}).sample(in("parse")).pipe()) ==
             "100.00% [.] parse");
}

BOOST_AUTO_TEST_CASE(max_stack_keeps_the_innermost_frames) {
  BOOST_TEST(table("-s sym --max-stack 2", started().sample(in("main;parse;alloc")).pipe()) ==
             "100.00% 0.00% [.] parse; 100.00% 100.00% [.] alloc");
}

BOOST_AUTO_TEST_CASE(branch_mode_can_be_turned_back_on) {
  const std::string stream =
      started({.fields = field::kBranchStack})
          .sample({.ip = at("main"), .branches = {at("parse"), at("alloc"), 0}})
          .pipe();
  BOOST_TEST(table("--no-branch-stack --branch-stack", stream) ==
             "100.00% app app [.] parse [.] alloc -");
}

BOOST_AUTO_TEST_CASE(the_header_comes_before_the_report_or_alone) {
  const std::string header = run("pipex report --header-only", profile());
  BOOST_TEST(header.starts_with("# ========\n# os release : 0.1-example\n"));
  BOOST_TEST(run("pipex report --header", profile()) == header + run("pipex report", profile()));
}

BOOST_AUTO_TEST_CASE(tasks_are_a_tree_and_mmaps_adds_their_maps) {
  StreamBuilder stream;
  stream.comm(7, "sh").map({7, 0x400000, 0x2000, 0x1000, "/no/sh", 5, "", 42});
  stream.fork(8, 7)
      .comm(8, "app", true)
      .map({8, 0x500000, 0x1000, 0, "/no/app", 3, "", 43})
      .sample({});
  BOOST_TEST(report("--tasks", stream.pipe()) == R"(
#      pid      tid     ppid  comm
         0        0       -1 |swapper
         7        7       -1 |sh
         8        8        7 | app
)");
  const std::string with_maps = R"(
#      pid      tid     ppid  comm
         0        0       -1 |swapper
         7        7       -1 |sh
                                400000-402000 r-xp 00001000 42 /no/sh
         8        8        7 | app
                                 500000-501000 rw-p 00000000 43 /no/app
)";
  BOOST_TEST(report("--mmaps", stream.pipe()) == with_maps);
  BOOST_TEST(report("--mmaps --tasks", stream.pipe()) == with_maps);
}

BOOST_AUTO_TEST_CASE(a_dump_has_each_record_and_ends_with_the_stats) {
  const std::string stream = started().sample(in("main;parse", 20)).pipe();
  const std::string dump = printed("pipex report --dump-raw-trace", stream);
  BOOST_TEST(dump.substr(dump.find("PERF_RECORD_SAMPLE")) ==
             R"(PERF_RECORD_SAMPLE(IP, 0x2): 7/7: 0x7f0000001104 period: 20 addr: 0
... FP chain: nr:3
.....  0: fffffffffffffe00
.....  1: 00007f0000001104
.....  2: 00007f0000001004
 ... thread: app:7
 ...... dso: /app
)" + run("pipex report --stats", stream));
}

BOOST_AUTO_TEST_CASE(gates_hold_in_the_views_of_a_whole_recording) {
  const std::string stream = started().sample({.ip = 0x1234}).sample(in("main")).pipe();
  for (const std::string view : {"--stats", "-D", "--tasks"}) {
    BOOST_TEST(shell("pipex report --max-unknown 50 " + view, stream).status == 0, view);
    BOOST_TEST(shell("pipex report --max-unknown 49 " + view, stream).status == 1, view);
  }
}

BOOST_AUTO_TEST_CASE(flags_that_cannot_take_effect_are_refused) {
  const std::string stream = started({}).sample(in("main")).pipe();
  for (const auto& [flags, message] :
       {std::pair("-b", "-b needs branch stacks; record with -b or -j"),
        {"-g", "-g needs callchains; record with -g or --call-graph"},
        {"-g sideways", "--call-graph: 'sideways' is not a call graph setting"},
        {"-g 1,2.5", "--call-graph: '2.5' is not a whole number"},
        {"-s ,", "--sort: the list is empty"},
        {"--stdio-color often", "--stdio-color: 'often' is not always, never or auto"},
        {"--stats -D",
         "--dump-raw-trace: only one of --stats, -D, --tasks, --mmaps and --header-only can be "
         "given"},
        {"--tasks --pid 7",
         "--stats, -D, --tasks, --mmaps and --header-only cover the whole recording; select with "
         "`pipex filter` first"},
        {"--header-only --min-samples 1",
         "--header-only reads no samples, so no gate can be checked"}}) {
    BOOST_TEST(refusal(std::string("pipex report ") + flags, stream) == message);
  }
  BOOST_TEST(
      refusal("pipex report -F size", stream).starts_with("pipex has no key 'size'; it has "));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
