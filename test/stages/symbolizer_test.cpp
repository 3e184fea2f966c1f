#include "test/support/workspace.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(symbolizer_test, Workspace)

namespace context = formats::context;
namespace field = formats::field;

BOOST_AUTO_TEST_CASE(a_return_address_belongs_to_the_call_before_it) {
  const Binary a = compile("a.so", ".globl first, second\nfirst: .fill 64\nsecond: .fill 64\n",
                           "gcc -x assembler -shared -nostdlib");
  const u64 boundary = a.at("second") - 4;
  StreamBuilder stream({.fields = field::kCallchain});
  stream.map(a.code()).sample({.ip = boundary, .callers = {boundary, boundary + 1}});
  BOOST_TEST(run("pipex script -F ip,sym,symoff | awk '{print $2}' | xargs", stream.pipe()) ==
             "second+0x0 first+0x40 second+0x1\n");
  BOOST_TEST(run("pipex script -F ip,sym --max-stack 2 | awk '{print $2}' | xargs",
                 stream.pipe()) == "second first\n");
}

BOOST_AUTO_TEST_CASE(each_frame_is_looked_up_in_the_space_of_its_mode) {
  write("symbols", "1000 T _text\n");
  StreamBuilder stream({.fields = field::kCallchain});
  stream.kernel(0x1000, 0x1000).map({7, 0x1000, 0x1000, 0, "/gone"});
  stream.sample({.ip = 0x1004,
                 .mode = CpuMode::kernel,
                 .chain = {context::kHypervisor, 0x1004, context::kKernel, 0x1004,
                           context::kGuestUser, 0x1004, context::kUser, 0x1004}});
  BOOST_TEST(stacks(stream.pipe(), "--kallsyms symbols") == "1 [gone];[unknown];_text;[unknown]");
}

BOOST_AUTO_TEST_CASE(lbr_calls_take_the_place_of_the_user_frames) {
  const Binary a = library("a.so", {"leaf", "root", "stray"});
  const auto stack_of = [&](const std::vector<u64>& chain, const std::vector<u64>& branches) {
    StreamBuilder calls({.fields = field::kCallchain | field::kBranchStack,
                         .branch_type = formats::branch_type::kCallStack});
    return stacks(calls.map(a.code())
                      .sample({.ip = a.at("leaf"), .chain = chain, .branches = branches})
                      .pipe());
  };
  const std::vector<u64> call{a.at("root"), a.at("leaf"), 0};
  BOOST_TEST(stack_of({context::kUser, a.at("leaf"), a.at("stray")}, call) == "1 root;leaf");
  BOOST_TEST(stack_of({context::kKernel, 8}, call) == "1 root;leaf;[unknown]");
  BOOST_TEST(stack_of({context::kUser, a.at("leaf"), a.at("stray")}, {}) == "1 stray;leaf");
}

// In the sanitizer build a leak makes these exit with an error.
BOOST_AUTO_TEST_CASE(branches_are_reported_and_dumped_without_leaks) {
  const Binary a = library("a.so", {"caller", "callee"});
  StreamBuilder stream({.fields = formats::field::kBranchStack});
  stream.map(a.code()).sample(
      {.ip = a.at("callee"),
       .branches = {a.at("caller"), a.at("callee"), 0x52, a.at("callee"), a.at("caller"), 1}});
  BOOST_TEST(rows(stream.pipe(), "-b -s symbol_from,symbol_to,mispredict,cycles") ==
             "1 callee caller Y -; 1 caller callee N 5");
  BOOST_TEST(rows(stream.pipe(), "-b -s sym") == "1 callee; 1 caller");
  BOOST_TEST(contains(run("pipex report", stream.pipe()), "Source Symbol"));
  BOOST_TEST(contains(run("pipex report -D", stream.pipe()), "... branch stack: nr:2\n"));
  BOOST_TEST(run("pipex script -F brstacksym", stream.pipe()) ==
             " caller+0x4/callee+0x4/P/-/-/5//- callee+0x4/caller+0x4/M/-/-/0//- \n");
}

BOOST_AUTO_TEST_CASE(a_data_address_is_named_in_either_space) {
  const Binary a = library("a.so", {"table"});
  write("symbols", "ffffffff81000000 T _text\nffffffff81001000 D jiffies\n");
  StreamBuilder stream({.fields = field::kAddr});
  stream.kernel(0xffffffff81000000, 0x2000)
      .map(a.code())
      .sample({.address = a.at("table")})
      .sample({.address = 0xffffffff81001000});
  BOOST_TEST(rows(stream.pipe(), "-s dso_daddr --kallsyms symbols") ==
             "1 [kernel.kallsyms]; 1 a.so");
}

BOOST_AUTO_TEST_CASE(inherited_counters_gain_by_thread_and_start_over_with_a_reused_tid) {
  StreamBuilder stream(
      {.fields = field::kRead, .flags = 2, .read_format = formats::read_format::kId});
  stream.sample({.counters = {10, 1}})
      .sample({.pid = 8, .counters = {100, 1}})
      .sample({.counters = {15, 1}})
      .sample({.counters = {15, 1}})
      .sample({.counters = {3, 1}});
  BOOST_TEST(run("pipex script -F period | xargs", stream.pipe()) == "10 100 5 3\n");
  BOOST_TEST(
      run("pipex script -F period | xargs",
          StreamBuilder({.fields = field::kRead}).sample({.period = 9, .counters = {10}}).pipe()) ==
      "9\n");
}

BOOST_AUTO_TEST_CASE(many_deep_stacks_keep_every_frame) {
  const Binary a = library("a.so", {"leaf", "again"});
  StreamBuilder stream({.fields = field::kCallchain});
  stream.map(a.code());
  for (int i = 0; i < 5; ++i)
    stream.sample({.ip = a.at("leaf"), .callers = std::vector<u64>(4000, a.at("again"))});
  std::string wanted = "5 ";
  for (int i = 0; i < 4000; ++i) wanted += "again;";
  BOOST_TEST((stacks(stream.pipe()) == wanted + "leaf"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
