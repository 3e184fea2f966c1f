#include "test/support/workspace.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(archive_test, Workspace)

BOOST_AUTO_TEST_CASE(a_binary_and_its_debug_file_go_into_perfs_layout) {
  const Binary a = library("a.so", {"work"}, "-g -Wl,--build-id=0xabcdef01");
  run("objcopy --only-keep-debug a.so a.debug; strip a.so; objcopy --add-gnu-debuglink=a.debug "
      "a.so");
  write("in", StreamBuilder().map(a.code()).sample({.ip = a.at("work")}).pipe());
  run("for time in 1 2; do pipex inject -i in --archive kept; done");
  BOOST_TEST(run("cd kept/.build-id/ab; readlink cdef01; cmp cdef01/elf ~/a.so; cmp cdef01/debug "
                 "~/a.debug") == "../.." + a.path + "/abcdef01\n");
}

BOOST_AUTO_TEST_CASE(a_kernels_symbols_are_kept_under_its_build_id) {
  write("symbols", "ffffffff81000000 T _text\nffffffff81001000 T idle\n");
  StreamBuilder stream;
  stream.build_id("0123456789abcdefghij", "[kernel.kallsyms]", CpuMode::kernel)
      .kernel(0xffffffff81000000, 0x2000)
      .sample({.ip = 0xffffffff81001010, .mode = CpuMode::kernel});
  const std::string injected =
      run("pipex inject --archive kept --kallsyms symbols; rm symbols", stream.pipe());
  BOOST_TEST(rows(injected) == "1 ?");
  BOOST_TEST(rows(injected, "-s sym --buildid-dir kept") == "1 idle");
}

BOOST_AUTO_TEST_CASE(a_missing_binary_is_warned_of_but_data_is_not) {
  const Binary a = library("a.so", {"work"}, "-Wl,--build-id=none");
  write("data", "not code");
  StreamBuilder stream;
  stream.map(a.code())
      .map({7, 0x1000, 0x1000, 0, "/gone"})
      .map({7, 0x2000, 0x1000, 0, path("data")});
  stream.sample({.ip = a.at("work")}).sample({.ip = 0x1004}).sample({.ip = 0x2004});
  BOOST_TEST(run("pipex inject --archive kept 2>&1 >/dev/null | grep archived", stream.pipe()) ==
             "pipex: warning: /gone is not archived: not found\n");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
