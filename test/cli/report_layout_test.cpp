#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(report_layout_test, Example)

BOOST_AUTO_TEST_CASE(shares_may_be_of_the_selected_samples) {
  const std::string flat = "--no-children --no-call-graph -s sym --symbol-filter ra ";
  BOOST_TEST(table(flat + "--percentage absolute", profile()) == "15.00% [.] draw");
  BOOST_TEST(table("--no-children -g none -s sym -d app --percentage relative", profile()) ==
             "62.50% [.] parse; 37.50% [.] draw");
}

BOOST_AUTO_TEST_CASE(given_widths_pad_and_cut) {
  BOOST_TEST(report("-q --no-children -g none -s dso,sym -w 10,4,7 --percent-limit 50",
                    profile()) == "\n      60.00%  libc  [.] all\n");
  BOOST_TEST(refusal("pipex report -w 9999") == "--column-widths: 9999 is over 4096");
}

BOOST_AUTO_TEST_CASE(utilization_splits_the_kernel_from_the_rest) {
  for (const char* flag : {"--show-cpu-utilization", "--showcpuutilization"})
    BOOST_TEST(table(std::string("--no-children -g none -s comm ") + flag,
                     kernel_profile().sample(in("main", 3)).pipe()) == "100.00% 25.00% 75.00% app");
}

BOOST_AUTO_TEST_CASE(callees_can_be_given_to_their_caller) {
  BOOST_TEST(table("--no-children -s sym -g folded,count --ignore-callees '^parse'", profile()) ==
             "65.00% [.] parse; 6 parse;main; 20.00% [.] alloc; 1 alloc;draw;main; 15.00% [.] "
             "draw; 3 draw;main");
}

BOOST_AUTO_TEST_CASE(offsets_sizes_and_whole_paths_are_keys) {
  const std::string stream =
      started({}).sample({.ip = at("parse", 0x14), .period = 3}).sample({.ip = 0x1234}).pipe();
  BOOST_TEST(table("-s symoff,symbol_size", stream) ==
             "75.00% [.] parse+0x14 256; 25.00% [.] 0x0000000000001234 unknown");
  BOOST_TEST(table("-s symoff -S parse", stream) == "75.00% [.] parse+0x14");
  BOOST_TEST(table("-s symbol_size -S parse", stream) == "75.00% 256");
  BOOST_TEST(squeezed(printed("pipex report -q -U -s srcline,srcfile --full-source-path",
                              stream)) == "100.00% src/parse.c:21 src/parse.c");
}

BOOST_AUTO_TEST_CASE(code_with_no_lines_has_its_offset_as_its_source_line) {
  BOOST_TEST(table("--kallsyms kallsyms --no-children -g none -s srcline",
                   kernel_profile().pipe()) == "100.00% schedule+4");
}

BOOST_AUTO_TEST_CASE(no_call_graph_leaves_the_rows_alone) {
  BOOST_TEST(table("--no-children --no-call-graph -s sym",
                   started().sample(in("main;draw")).pipe()) == "100.00% [.] draw");
}

BOOST_AUTO_TEST_CASE(events_with_no_samples_are_shown_if_asked) {
  const std::string stream = started({}).event("idle", 2).sample({}).pipe();
  BOOST_TEST(!contains(run("pipex report --no-skip-empty --skip-empty", stream), "idle"));
  BOOST_TEST(contains(run("pipex report --no-skip-empty", stream), "Samples: 0  of event 'idle'"));
  BOOST_TEST(contains(run("pipex report --stats --no-skip-empty", stream), "idle stats:"));
}

BOOST_AUTO_TEST_CASE(a_later_flag_undoes_the_hierarchy) {
  BOOST_TEST(report("-H --no-hierarchy", profile()) == report("", profile()));
}

BOOST_AUTO_TEST_CASE(a_folded_file_has_no_share_in_the_kernel) {
  BOOST_TEST(
      contains(refusal("pipex report --show-cpu-utilization", "main;f 1\n"), "need a recording"));
}

BOOST_AUTO_TEST_CASE(perfs_operand_for_a_function_gets_advice) {
  BOOST_TEST(contains(refusal("pipex report -i - parse", profile()), "use --symbol-filter"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
