#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(columns_test, Example)

namespace {
// The line of headers and then the rows, squeezed.
std::string headed_table(const Example& example, const std::string& flags,
                         const StreamBuilder& stream) {
  return squeezed(example.run("pipex report -g none -t '|' " + flags +
                                  " | sed -E '1,/^# Event count/d; s/^#//; s/ *\\| */|/g'",
                              stream.pipe()));
}

// The flags of a branch: bit 0 for mispredicted, bit 1 for predicted, and cycles from bit 4.
StreamBuilder four_branches(const Example& example) {
  const u64 parse = example.at("parse");
  const u64 alloc = example.at("alloc");
  return example.started({.fields = field::kBranchStack})
      .sample({.ip = alloc, .branches = {parse, alloc, 2 | 9 << 4, example.at("main"), parse, 0}})
      .sample({.ip = alloc, .branches = {parse, alloc, 2 | 9 << 4, parse, alloc, 1 | 30 << 4}});
}
}  // namespace

BOOST_AUTO_TEST_CASE(tasks_are_told_apart_by_name_thread_or_process) {
  StreamBuilder stream = started({});
  stream.fork(7, 7, 8).comm(20, "shell");
  stream.sample({.period = 5}).sample({.tid = 8, .period = 3}).sample({.pid = 20, .period = 2});
  BOOST_TEST(headed_table(*this, "-s comm", stream) ==
             "Overhead|Command; 80.00%|app; 20.00%|shell");
  BOOST_TEST(headed_table(*this, "-s pid", stream) ==
             "Overhead|Pid:Command; 50.00%|7:app; 30.00%|8:app; 20.00%|20:shell");
  BOOST_TEST(headed_table(*this, "-s tid", stream) ==
             "Overhead|Tid:Command; 50.00%|7:app; 30.00%|8:app; 20.00%|20:shell");
  BOOST_TEST(headed_table(*this, "-s tgid", stream) ==
             "Overhead|Tgid:Command; 80.00%|7:app; 20.00%|20:shell");
}

BOOST_AUTO_TEST_CASE(a_renamed_thread_is_one_row_under_its_last_name) {
  const std::string stream = started({}).sample({.period = 3}).comm(7, "worker").sample({}).pipe();
  BOOST_TEST(table("-s pid", stream) == "100.00% 7:worker");
  BOOST_TEST(table("-s comm", stream) == "75.00% app; 25.00% worker");
}

BOOST_AUTO_TEST_CASE(a_cpu_has_three_digits) {
  StreamBuilder stream({.fields = field::kCpu});
  stream.sample({.period = 3, .cpu = 12}).sample({.cpu = 0});
  BOOST_TEST(headed_table(*this, "-s cpu", stream) == "Overhead|CPU; 75.00%|012; 25.00%|000");
  BOOST_TEST(table("-s cpu", StreamBuilder().sample({}).pipe()) == "100.00% -001");
}

BOOST_AUTO_TEST_CASE(a_place_is_named_as_well_as_it_is_known) {
  StreamBuilder stream = started({});
  stream.sample(in("parse", 4)).sample({.ip = kBase + 0x1f00, .period = 3});
  stream.sample({.ip = 0x1234, .period = 2}).sample({.ip = 0});
  BOOST_TEST(headed_table(*this, "-s dso,sym,srcline,srcfile", stream) ==
             "Overhead|Shared Object|Symbol|Source:Line|Source File; "
             "40.00%|app|[.] parse|parse.c:20|parse.c; "
             "30.00%|app|[.] 0x0000000000001f00|app[1f00]|[unknown]; "
             "20.00%|[unknown]|[.] 0x0000000000001234|??:0|[unknown]; "
             "10.00%|[unknown]|[.] 0000000000000000|??:0|[unknown]");
}

BOOST_AUTO_TEST_CASE(a_symbol_is_marked_with_its_mode) {
  StreamBuilder stream;
  u64 period = 5;
  for (const auto mode :
       {CpuMode::kernel, CpuMode::hypervisor, CpuMode::guest_kernel, CpuMode::guest_user}) {
    --period;
    stream.sample({.ip = period, .period = period, .mode = mode});
  }
  BOOST_TEST(table("-s sym", stream.pipe()) ==
             "40.00% [k] 0x0000000000000004; 30.00% [H] 0x0000000000000003; "
             "20.00% [g] 0x0000000000000002; 10.00% [u] 0x0000000000000001");
}

BOOST_AUTO_TEST_CASE(figures_split_the_kernel_from_the_user) {
  const StreamBuilder stream = kernel_profile().sample(in("main;parse", 3));
  BOOST_TEST(
      headed_table(*this, "-F overhead,overhead_sys,overhead_us,sample,period,comm", stream) ==
      "Overhead|sys|usr|Samples|Period|Command; 100.00%|25.00%|75.00%|2|4|app");
  BOOST_TEST(
      headed_table(*this, "-F overhead_children,overhead,dso,sym --kallsyms kallsyms", stream) ==
      "Children|Self|Shared Object|Symbol; 100.00%|0.00%|app|[.] main; "
      "75.00%|75.00%|app|[.] parse; 25.00%|25.00%|[kernel.kallsyms]|[k] schedule");
}

BOOST_AUTO_TEST_CASE(memory_samples_sort_by_weight_and_by_what_they_touched) {
  StreamBuilder stream = started({.fields = field::kAddr | field::kWeight});
  stream.sample({.ip = at("main"), .period = 3, .address = at("release"), .weight = 250});
  stream.sample({.ip = at("main"), .address = 0x5000, .weight = 7});
  BOOST_TEST(headed_table(*this, "-s weight,local_weight", stream) ==
             "Overhead|Weight|Local Weight; 75.00%|250|250; 25.00%|7|7");
  BOOST_TEST(headed_table(*this, "-s dso_daddr,symbol_daddr", stream) ==
             "Overhead|Data Object|Data Symbol; 75.00%|libc.so|[.] release; "
             "25.00%|[unknown]|[.] 0x0000000000005000");
}

BOOST_AUTO_TEST_CASE(unnamed_data_has_a_row_for_each_address_at_which_its_file_is_mapped) {
  StreamBuilder stream = started({.fields = field::kAddr | field::kDataSource});
  for (const u64 start : {0x10000, 0x20000}) stream.map({7, start, 0x1000, 0, "/gone/table"});
  for (const u64 address : {0x10008, 0x20008, 0x20008, 0x20008})
    stream.sample({.ip = at("main"), .address = address});
  for (const std::string mode : {"", "--mem-mode "}) {
    BOOST_TEST(table(mode + "-s symbol_daddr,dso_daddr", stream.pipe()) ==
               "75.00% [.] 0x0000000000020008 table; 25.00% [.] 0x0000000000010008 table");
  }
  BOOST_TEST(table("-s dso_daddr", stream.pipe()) == "100.00% table");
}

BOOST_AUTO_TEST_CASE(a_branch_recording_has_a_row_for_each_branch) {
  const StreamBuilder stream = four_branches(*this);
  BOOST_TEST(
      headed_table(*this, "", stream) ==
      "Overhead|Command|Source Shared Object|Source Symbol|Target Symbol|Basic Block Cycles; "
      "50.00%|app|app|[.] parse|[.] alloc|9; 25.00%|app|app|[.] main|[.] parse|-; "
      "25.00%|app|app|[.] parse|[.] alloc|30");
  BOOST_TEST(
      headed_table(*this, "-b -s dso_from,dso_to", stream) ==
      "Overhead|Source Shared Object|Target Shared Object; 75.00%|app|libc.so; 25.00%|app|app");
  BOOST_TEST(headed_table(*this, "-s mispredict", stream) ==
             "Overhead|Branch Mispredicted; 50.00%|N; 25.00%|N/A; 25.00%|Y");
  BOOST_TEST(table("--no-branch-stack", stream.pipe()) == "100.00% app libc.so [.] alloc");
}

BOOST_AUTO_TEST_CASE(tracepoints_sort_by_their_text) {
  BOOST_TEST(headed_table(*this, "", seeks({5, 9, 9, 9})) ==
             "Overhead|Trace output; 75.00%|sector=9; 25.00%|sector=5");
  BOOST_TEST(table("-s trace", StreamBuilder().sample({}).pipe()) == "100.00% N/A");
}

BOOST_AUTO_TEST_CASE(a_key_that_the_samples_lack_is_refused) {
  BOOST_TEST(refusal("pipex report -s symbol_to", profile()) ==
             "the key 'symbol_to' needs branch stacks, and -b");
  for (const std::string key : {"weight", "symbol_daddr"}) {
    BOOST_TEST(refusal("pipex report -s " + key, profile()) ==
               "a sort key needs data addresses or weights; record with -d or -W");
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
