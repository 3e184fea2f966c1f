#include <fmt/core.h>
#include <boost/test/unit_test.hpp>

#include "pipeline/symbols/source_tables.h"
#include "test/support/elf_files.h"
#include "test/support/process_state.h"
#include "test/support/stage_test.h"

namespace pipex::test {

BOOST_FIXTURE_TEST_SUITE(source_tables_test, StageTest)

namespace {
std::string places_text(pipeline::SourceTables& tables, u64 address) {
  std::string text;
  for (const auto& place : tables.places_at(address))
    text +=
        fmt::format("{}@{}:{} ", place.function, pipeline::base_name_of(place.file), place.line);
  return text;
}
}  // namespace

BOOST_AUTO_TEST_CASE(every_form_of_dwarf_gives_the_same_places_before_and_after_spilling) {
  write("inner.h",
        "static inline __attribute__((always_inline)) void inner(void) {\n__asm__ volatile(\"spot: "
        "nop\"); }\n");
  for (const char* flags : {"-gdwarf-2", "-gdwarf-4 -gz", "-gdwarf-5 -gdwarf64", "-g -flto",
                            "-gdwarf-4 -gsplit-dwarf", "-g -gsplit-dwarf -ffunction-sections"}) {
    const Binary a = compile("a.so", "#include \"inner.h\"\n\nvoid host(void) { inner(); }",
                             fmt::format("gcc -x c -O2 -shared -fPIC {}", flags));
    const auto find_split = [](const std::string& name, const std::string&) {
      return elf_at(name);
    };
    pipeline::SourceTables tables({budget, context.scratch},
                                  {elf_at("a.so"), nullptr, find_split, {}}, true);
    for (int pass = 0; pass < 2; ++pass) {
      BOOST_TEST(places_text(tables, a.symbols.at("spot")) == "inner@inner.h:2 @source:3 ", flags);
      BOOST_TEST(tables.spill());
    }
  }
}

BOOST_AUTO_TEST_CASE(each_address_has_its_own_nest_of_inlined_calls_also_after_dwz) {
  const Binary a = compile("a.so", R"(#define MARK(name) __asm__ volatile(#name ": nop")
    #define INLINED static inline __attribute__((always_inline)) void
    INLINED inner(void) { MARK(in_inner); }
    INLINED outer(void) { inner(); MARK(after); }
    void host(void) { outer(); MARK(in_host); })",
                           "gcc -x c -O2 -shared -fPIC -g");
  run("cp a.so b.so; dwz -m common a.so b.so");
  pipeline::SourceTables tables({budget, context.scratch},
                                {elf_at("a.so"), elf_at("common"), {}, {}}, true);
  BOOST_TEST(places_text(tables, a.symbols.at("in_inner")) ==
             "inner@source:3 outer@source:4 @source:5 ");
  BOOST_TEST(places_text(tables, a.symbols.at("after")) == "outer@source:4 @source:5 ");
  BOOST_TEST(places_text(tables, a.symbols.at("in_host")) == "@source:5 ");
}

BOOST_AUTO_TEST_CASE(a_cpp_call_has_its_linkage_name_and_dropped_code_has_no_place) {
  write("dropped.c", "__attribute__((visibility(\"hidden\"))) int unused() { return 1; }");
  const Binary a = compile("a.so", R"(namespace n { struct S {
    __attribute__((always_inline)) static void get() { __asm__ volatile("spot: nop"); } };
    void host() { S::get(); } })",
                           "g++ -x c++ -O2 -shared -fPIC -g -Wl,--gc-sections dropped.c");
  pipeline::SourceTables tables({budget, context.scratch}, {elf_at("a.so"), nullptr, {}, {}}, true);
  BOOST_TEST(places_text(tables, a.symbols.at("spot")) == "_ZN1n1S3getEv@source:2 @source:3 ");
  BOOST_TEST(places_text(tables, 1) == "");
}

BOOST_AUTO_TEST_CASE(a_long_line_program_takes_little_memory_with_or_without_room_on_disk) {
  std::string source = ".file 1 \"a.c\"\n.text\nwork:\n";
  for (int line = 1; line <= 20000; ++line)
    source += fmt::format(".loc 1 {}\n.byte 0\n.loc 1 {}\nnop\n", line + 7, line);
  const Binary a = compile("a.so", source, "gcc -x assembler -shared -nostdlib -g -gz");
  const auto file = elf_at("a.so");
  const u64 step = (file->section(".text")->size / 20000);
  for (const bool is_full : {false, true}) {
    std::optional<FullDisk> full;
    if (is_full) full.emplace();
    pipeline::ScratchFile scratch;
    pipeline::SourceTables tables({budget, scratch}, {file, nullptr, {}, {}}, true);
    std::string found;
    for (const u64 line : {1, 32, 33, 65, 20000})
      found += places_text(tables, a.symbols.at("work") + step * line - 1);
    full.reset();
    BOOST_TEST(found == "@a.c:1 @a.c:32 @a.c:33 @a.c:65 @a.c:20000 ");
  }
  BOOST_TEST(budget.peak(pipeline::Owner::dsos) < kMiB);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
