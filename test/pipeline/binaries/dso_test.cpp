#include "pipeline/binaries/dso.h"

#include <boost/test/unit_test.hpp>

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(dso_test)

using formats::CpuMode;
using pipeline::DsoKind;

namespace {
pipeline::DsoOrigin origin_of(std::string_view path, CpuMode mode = CpuMode::user, u32 flags = 2) {
  formats::MmapRecord map;
  map.mode = mode;
  map.path = path;
  map.flags = flags;
  map.file_offset = 0x1000;
  map.identity.inode = 5;
  return pipeline::describe_map(map, -1);
}
}  // namespace

BOOST_AUTO_TEST_CASE(memory_with_no_file_behind_it_is_anonymous) {
  for (const char* path : {"", "//anon", "/dev/zero (deleted)", "/anon_hugepage (deleted)",
                           "[heap]", "[stack:7]", "[anon:v8]", "/SYSV00000000"}) {
    BOOST_TEST((origin_of(path).kind == DsoKind::anonymous), path);
    BOOST_TEST(origin_of(path).identity.inode == 0U);
  }
  BOOST_TEST((origin_of("/huge/code", CpuMode::user, 0x40002).kind == DsoKind::anonymous));
  BOOST_TEST((origin_of("[vsyscall]").kind == DsoKind::special));
}

BOOST_AUTO_TEST_CASE(a_file_loses_its_deleted_mark_and_a_copied_vdso_its_path) {
  const auto file = origin_of("/bin/app (deleted)");
  BOOST_TEST((file.kind == DsoKind::file && file.was_deleted));
  BOOST_TEST(file.path == "/bin/app");
  BOOST_TEST(file.identity.inode == 5U);
  for (const char* path : {"[vdso]", "/tmp/perf-vdso.so-a1B2c3"}) {
    BOOST_TEST((origin_of(path).kind == DsoKind::vdso));
    BOOST_TEST(origin_of(path).path == "[vdso]");
  }
}

BOOST_AUTO_TEST_CASE(a_kernels_map_names_its_reference_symbol) {
  const auto kernel = origin_of("[kernel.kallsyms]_stext", CpuMode::kernel);
  BOOST_TEST((kernel.kind == DsoKind::kernel));
  BOOST_TEST(kernel.path == "[kernel.kallsyms]");
  BOOST_TEST(kernel.reference_symbol == "_stext");
  BOOST_TEST(kernel.reference_address == 0x1000U);
  for (const char* path : {"[kernel.kallsyms", "/boot/vmlinux-6.1"})
    BOOST_TEST(origin_of(path, CpuMode::kernel).path == "[kernel.kallsyms]");
  BOOST_TEST(origin_of("[guest.kernel.kallsyms.7]_text", CpuMode::guest_kernel).path ==
             "[guest.kernel.kallsyms.7]");
  BOOST_TEST((origin_of("[ext4]", CpuMode::kernel).kind == DsoKind::module));
  BOOST_TEST((origin_of("__entry_trampoline", CpuMode::kernel).kind == DsoKind::special));
}

BOOST_AUTO_TEST_CASE(short_names_are_those_of_perfs_reports) {
  pipeline::MemoryBudget budget(32 * kMiB);
  const auto name = [&budget](const char* path, CpuMode mode) {
    return pipeline::Dso(origin_of(path, mode), 1, budget).short_name();
  };
  BOOST_TEST(name("/lib/ld-linux.so.2", CpuMode::user) == "ld-linux.so.2");
  BOOST_TEST(name("//anon", CpuMode::user) == "//anon");
  BOOST_TEST(name("/lib/modules/snd-hda-intel.ko.zst", CpuMode::kernel) == "[snd_hda_intel]");
  BOOST_TEST(name("[ext4]", CpuMode::kernel) == "[ext4]");
}

BOOST_AUTO_TEST_CASE(another_mount_namespace_withdraws_only_an_unverified_file) {
  pipeline::MemoryBudget budget(32 * kMiB);
  for (const bool is_verified : {false, true}) {
    pipeline::Dso dso(origin_of("/bin/app"), 1, budget);
    dso.found.emplace().is_verified = is_verified;
    dso.set_in_other_mount_namespace();
    BOOST_TEST(dso.found.has_value() == is_verified);
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
