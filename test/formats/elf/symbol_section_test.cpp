#include "formats/elf/symbol_section.h"

#include <elf.h>
#include <fmt/core.h>

#include "test/support/elf_files.h"
#include "test/support/needs.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(symbol_section_test, Workspace)

using formats::SymbolSection;

namespace {
SymbolSection symbols_at(const std::string& path, u32 type = SHT_SYMTAB) {
  const auto file = elf_at(path);
  return {file, *file->section_of_type(type)};
}

// "NAME=ADDRESS+SIZE" for each, by name.
std::string defined_in(const SymbolSection& table, bool with_places = true) {
  std::map<std::string, std::string> found;
  table.for_each_defined([&](u32 index, const formats::ElfSymbol& symbol) {
    found[table.name(table.at(index))] = fmt::format("={}+{}", symbol.address, symbol.size);
  });
  std::string text;
  for (const auto& [name, place] : found)
    text += fmt::format("{}{}{}", text.empty() ? "" : " ", name, with_places ? place : "");
  return text;
}
}  // namespace

BOOST_AUTO_TEST_CASE(symbols_are_read_in_any_class_and_byte_order) {
  for (const std::string flags : {"-a64 -mlittle", "-a64 -mbig", "-a32 -mlittle", "-a32 -mbig"}) {
    run("powerpc64le-linux-gnu-as -o a.o " + flags,
        "label: nop; .type f,@function; f: nop; nop; .size f,8\n");
    const auto table = symbols_at("a.o");
    BOOST_TEST(defined_in(table) == "f=4+8 label=0+0", flags);
    BOOST_TEST(table.end_of_section(table.at(static_cast<u32>(table.size() - 1))) == 12U);
  }
}

BOOST_AUTO_TEST_CASE(only_names_of_loaded_code_and_data_count, *needs_arm64_compiler()) {
  compile("a.so", R"(.globl exported, imported; .type exported,@function; exported: nop
    label: nop
    .hidden concealed; concealed: nop
    absolute = 5
    .data; .type object,@object; object: .quad imported
    .section .other,"a"; elsewhere: .byte 0
    .section .unloaded_text; .type unloaded,@function; unloaded: .byte 0
    )",
          "aarch64-linux-gnu-gcc -x assembler -shared -nostdlib -fuse-ld=bfd");
  run("aarch64-linux-gnu-objcopy -N _DYNAMIC -N _GLOBAL_OFFSET_TABLE_ a.so");
  BOOST_TEST(contains(run("readelf -s a.so"), "$x"));
  BOOST_TEST(defined_in(symbols_at("a.so"), false) == "exported label object");
  BOOST_TEST(symbols_at("a.so").is_complete());
  BOOST_TEST(defined_in(symbols_at("a.so", SHT_DYNSYM), false) == "exported");
  BOOST_TEST(!symbols_at("a.so", SHT_DYNSYM).is_complete());
}

BOOST_AUTO_TEST_CASE(a_module_has_only_the_symbols_of_its_text) {
  run("as -o a.o", "probe: nop\n.section .init.text,\"ax\"\nsetup: nop\n");
  BOOST_TEST(defined_in(symbols_at("a.o")) == "probe=0+0");
}

BOOST_AUTO_TEST_CASE(a_long_table_and_a_long_name_are_read_in_pieces) {
  const std::string long_name(10'000, 'n');
  std::string source;
  for (int i = 0; i < 5000; ++i) source += fmt::format("f{}: .byte 0\n", i);
  run("as -o a.o", source + long_name + ": .byte 0\n");
  const auto table = symbols_at("a.o");
  std::vector<u32> indexes;
  table.for_each_defined([&](u32 index, const auto&) { indexes.push_back(index); });
  BOOST_REQUIRE(indexes.size() == 5001U);
  BOOST_TEST(table.name(table.at(indexes[4999])) == "f4999");
  BOOST_TEST((table.name(table.at(indexes[5000])) == long_name));
}

BOOST_AUTO_TEST_CASE(numbers_that_lead_outside_the_file_are_not_followed) {
  run("as -o a.o", "f: nop\n");
  const auto table = symbols_at("a.o");
  BOOST_TEST(thrown_by<formats::UnusableFile>([&] { table.at(static_cast<u32>(table.size())); }) ==
             "a symbol index is out of range");
  BOOST_TEST(table.name({.name_offset = 1000}).empty());
  BOOST_TEST(table.end_of_section({.address = 7, .section = SHN_ABS}) == 7U);
  BOOST_TEST(thrown_by<formats::UnusableFile>([] {
               return SymbolSection(elf_at("a.o"), {"", SHT_SYMTAB, 99});
             }) == "its symbol table has no string table");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
