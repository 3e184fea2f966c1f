#include "test/support/workspace.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(dso_files_test, Workspace)

namespace {
constexpr u64 kKernelAt = 0xffffffff81000000;
}  // namespace

BOOST_AUTO_TEST_CASE(a_build_id_that_comes_late_withdraws_a_file_of_another_build) {
  const Binary a = library("a.so", {"work"});
  const auto names = [&](const std::string& id) {
    StreamBuilder stream;
    stream.map(a.code())
        .sample({.ip = a.at("work")})
        .round()
        .round()
        .build_id(id, a.path)
        .sample({.ip = a.at("work") + 1});
    return run("pipex script -F ip,sym | awk '{print $2}' | xargs", stream.pipe());
  };
  BOOST_TEST(names(a.build_id) == "work work\n");
  BOOST_TEST(names("another build") == "work [unknown]\n");
}

BOOST_AUTO_TEST_CASE(a_missing_dwz_file_costs_lines_but_not_names) {
  const Binary a = library("a.so", {"work"}, "-g");
  run("cp a.so b.so; dwz -m common a.so b.so; rm common");
  const Outcome outcome = shell("pipex script -F ip,sym,srcline",
                                StreamBuilder().map(a.code()).sample({.ip = a.at("work")}).pipe());
  BOOST_TEST(contains(outcome.out, " work\n  a.so["));
  BOOST_TEST(outcome.err ==
             "pipex: warning: inlined frames and lines are missing for a.so (common not found)\n");
}

BOOST_AUTO_TEST_CASE(another_kernel_has_names_only_from_a_copy_in_its_directory) {
  StreamBuilder stream;
  stream.kernel(kKernelAt, 0x2000).sample({.ip = kKernelAt + 0x1010, .mode = CpuMode::kernel});
  const auto release = stream.fields().put_sized_text("0.1-other");
  run("mkdir -p dir/kcore_dir");
  write("dir/data", stream.file(true, {{formats::feature::kOsRelease,
                                        std::string(formats::as_text(release.bytes()))}}));
  BOOST_TEST(shell("pipex report -i dir").err ==
             "pipex: warning: symbols are missing for [kernel.kallsyms] (another kernel; see "
             "--kallsyms and --vmlinux)\n");
  write("dir/kcore_dir/kallsyms", "ffffffff81000000 T _text\nffffffff81001000 T idle\n");
  BOOST_TEST(rows("", "-i dir -s sym") == "1 idle");
  BOOST_TEST(shell("pipex inject -i dir").err ==
             "pipex: warning: kcore_dir is not copied to the output; read the output with "
             "--kallsyms dir/kcore_dir/kallsyms\n");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
