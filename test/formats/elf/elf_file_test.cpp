#include "formats/elf/elf_file.h"

#include <elf.h>

#include "test/support/elf_files.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(elf_file_test, Workspace)

using formats::UnusableFile;

namespace {
constexpr const char* kDebugText = ".section .debug_info; .fill 4000,1,'x'\n";

std::string debug_text_of(const formats::ElfFile& file) {
  const auto* section = file.section(".debug_info");
  BOOST_REQUIRE(section != nullptr);
  Buffer contents(file.inflated_size(*section));
  file.read_inflated(*section, contents);
  return string_of(contents);
}
}  // namespace

BOOST_AUTO_TEST_CASE(what_is_not_elf_is_unusable) {
  BOOST_TEST(thrown_by<UnusableFile>([] { elf_of("#!/bin/sh\n"); }) == "not an ELF file");
  BOOST_TEST(thrown_by<UnusableFile>([] { elf_of(""); }) == "not an ELF file");
}

BOOST_AUTO_TEST_CASE(a_32_bit_big_endian_file_is_read_on_any_host) {
  run("powerpc64le-linux-gnu-as -a32 -mbig -o a.o; powerpc64le-linux-gnu-ld -m elf32ppc -e 0 "
      "--build-id=0x0123abcd -Ttext=0x20000 -o a a.o",
      "nop\n");
  const auto file = elf_at("a");
  BOOST_TEST(file->machine() == EM_PPC);
  BOOST_TEST(!file->is_64_bit());
  BOOST_TEST(file->is_foreign() == !formats::kHostIsBigEndian);
  BOOST_TEST(file->build_id().hex() == "0123abcd");
  BOOST_TEST(file->address_of(file->section(".text")->offset + 2).value() == 0x20002U);
  BOOST_TEST(!file->is_relocatable());
  BOOST_TEST(elf_at("a.o")->is_relocatable());
}

BOOST_AUTO_TEST_CASE(offsets_become_addresses_by_segment_and_bss_has_no_contents) {
  compile("a", ".fill 16\n.data\n.fill 16\n.bss\n.fill 65536\n",
          "gcc -x assembler -static -nostdlib -Wl,-e,0,-Ttext=0x500000,-Tdata=0x700000");
  const auto file = elf_at("a");
  const u64 data = file->section(".data")->offset;
  BOOST_TEST(file->address_of(file->section(".text")->offset + 15).value() == 0x50000fU);
  BOOST_TEST(file->address_of(data).value() == 0x700000U);
  BOOST_TEST(file->address_of(data + 0x8000).value() == 0x708000U);
  BOOST_TEST(!file->address_of(data + 0x20000));
  BOOST_TEST(file->only_code_segment().value().address <= 0x500000U);
  BOOST_TEST(file->section(".bss") == nullptr);
  BOOST_TEST(file->section_of_type(SHT_SYMTAB)->name == ".symtab");
  BOOST_TEST(file->section_of_type(SHT_DYNSYM) == nullptr);
}

BOOST_AUTO_TEST_CASE(the_build_id_is_found_with_no_section_headers) {
  library("a.so", {"work"}, "-Wl,--build-id=0xfeedbeef");
  BOOST_TEST(
      elf_of(read("a.so").replace(40, 8, 8, '\0').replace(60, 4, 4, '\0'))->build_id().hex() ==
      "feedbeef");
  library("b.so", {"work"}, "-Wl,--build-id=none");
  BOOST_TEST(elf_at("b.so")->build_id().empty());
}

BOOST_AUTO_TEST_CASE(every_kind_of_compressed_section_is_inflated) {
  run("as -o plain.o", kDebugText);
  for (const std::string kind : {"none", "zlib", "zlib-gnu", "zstd"}) {
    run("objcopy plain.o a.o --compress-debug-sections=" + kind);
    BOOST_TEST((read("a.o").size() < 4000) == (kind != "none"));
    BOOST_TEST((debug_text_of(*elf_at("a.o")) == std::string(4000, 'x')), kind);
  }
}

BOOST_AUTO_TEST_CASE(a_damaged_compressed_section_is_unusable) {
  run("as --compress-debug-sections=zlib -o a.o", kDebugText);
  const auto file = elf_at("a.o");
  formats::ElfSection section = *file->section(".debug_info");
  const auto problem_with_byte = [&](u64 at) {
    return thrown_by<UnusableFile>(
        [&] { debug_text_of(*elf_of(read("a.o").replace(section.offset + at, 1, "\x7f"))); });
  };
  BOOST_TEST(problem_with_byte(0) == "a section has an unknown compression");
  BOOST_TEST(problem_with_byte(15) == "a section has an impossible size");
  BOOST_TEST(problem_with_byte(24) == "its zlib data is damaged");
  section.size = 23;
  BOOST_TEST(thrown_by<UnusableFile>([&] { file->inflated_size(section); }) ==
             "a compressed section is cut short");
  section.size = kMiB;
  BOOST_TEST(thrown_by<UnusableFile>([&] { file->inflated_size(section); }) ==
             "the file is cut short");
}

BOOST_AUTO_TEST_CASE(links_name_debug_files_with_a_checksum_or_an_id) {
  write("a.debug", "123456789");
  run("as -o a.o; objcopy --add-gnu-debuglink=a.debug a.o linked.o",
      ".section .gnu_debugaltlink; .asciz \"../common\"; .byte 1,2\n");
  BOOST_TEST(elf_at("a.o")->debug_link().first.empty());
  const auto file = elf_at("linked.o");
  BOOST_TEST(file->debug_link().first == "a.debug");
  BOOST_TEST(file->debug_link().second == 0xcbf43926U);  // The check value of CRC-32.
  BOOST_TEST(file->shared_debug_link().first == "../common");
  BOOST_TEST(file->shared_debug_link().second.hex() == "0102");
}

BOOST_AUTO_TEST_CASE(the_checksum_of_a_large_file_is_the_one_that_objcopy_writes) {
  write("a.debug", noise(600'000));
  run("as -o a.o; objcopy --add-gnu-debuglink=a.debug a.o", "nop\n");
  formats::MemoryImage image(buffer_of(read("a.debug")));
  BOOST_TEST(formats::crc32_of(image) == elf_at("a.o")->debug_link().second);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
