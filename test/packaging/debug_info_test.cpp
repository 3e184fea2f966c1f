#include "packaging/compat/debug_info.h"

#include <fmt/core.h>

#include "test/support/elf_files.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(debug_info_test, Workspace)

using formats::DebugInfo;
using formats::UnitTables;

namespace {
constexpr const char* kNestedCalls = R"(#define MARK(name) __asm__ volatile(#name ": nop")
#define INLINED static inline __attribute__((always_inline)) void
INLINED inner(void) { MARK(in_inner); }
INLINED outer(void) { MARK(before); inner(); MARK(after); }
void host(void) { outer(); MARK(in_host); }
)";

// "LINE", then " CALLEE@LINE" for each inlined call around the address, innermost first.
std::string place_in(const UnitTables& tables, u64 address) {
  std::string text;
  for (const auto& range : tables.line_ranges) {
    if (range.holds(address)) text += std::to_string(tables.lines[range.ref].number);
  }
  for (const auto& range : tables.call_ranges) {
    if (!range.holds(address)) continue;
    for (u32 at = range.ref; at != UnitTables::kNoCaller; at = tables.calls[at].caller)
      text += fmt::format(" {}@{}", &tables.texts[tables.calls[at].function],
                          tables.calls[at].call_line);
  }
  return text;
}

UnitTables only_unit(DebugInfo&& info, const DebugInfo::FindSplitFile& find_split = {}) {
  std::vector<u64> offsets;
  info.list_units(offsets);
  BOOST_REQUIRE(offsets.size() == 1U);
  return info.read_unit(offsets[0], find_split);
}
}  // namespace

BOOST_AUTO_TEST_CASE(each_address_has_one_line_and_one_innermost_call) {
  for (const std::string version : {"-gdwarf-4", "-gdwarf-5"}) {
    const Binary a = compile("a.so", kNestedCalls, "gcc -x c -O2 -shared -fPIC " + version);
    const auto tables = only_unit(DebugInfo(*elf_at("a.so"), nullptr, true));
    BOOST_TEST(place_in(tables, a.symbols.at("before")) == "4 outer@5");
    BOOST_TEST(place_in(tables, a.symbols.at("in_inner")) == "3 inner@4 outer@5");
    BOOST_TEST(place_in(tables, a.symbols.at("after")) == "4 outer@5");
    BOOST_TEST(place_in(tables, a.symbols.at("in_host")) == "5");
    BOOST_TEST(std::string(&tables.texts[tables.lines.at(0).file]).ends_with("source"));
    BOOST_TEST(std::string(&tables.texts[tables.calls.at(0).call_file]).ends_with("source"));
  }
}

BOOST_AUTO_TEST_CASE(calls_are_read_without_the_cost_of_lines) {
  const Binary a = compile("a.so", kNestedCalls, "gcc -x c -O2 -shared -fPIC -g");
  const auto file = elf_at("a.so");
  BOOST_TEST(DebugInfo::size_for(*file, nullptr, false) <
             DebugInfo::size_for(*file, nullptr, true));
  BOOST_TEST(place_in(only_unit(DebugInfo(*file, nullptr, false)), a.symbols.at("in_inner")) ==
             " inner@4 outer@5");
  BOOST_TEST(DebugInfo(*file, nullptr, true).read_unit(kGiB, {}).lines.empty());
}

BOOST_AUTO_TEST_CASE(a_cpp_call_has_its_linkage_name) {
  const Binary a = compile("a.so", R"(namespace n { struct S {
    __attribute__((always_inline)) static void get() { __asm__ volatile("spot: nop"); } };
    void host() { S::get(); } })",
                           "g++ -x c++ -O2 -shared -fPIC -g");
  BOOST_TEST(place_in(only_unit(DebugInfo(*elf_at("a.so"), nullptr, true)), a.symbols.at("spot")) ==
             "2 _ZN1n1S3getEv@3");
}

BOOST_AUTO_TEST_CASE(only_units_whose_code_was_kept_are_listed) {
  write("dropped.c", "__attribute__((visibility(\"hidden\"))) int unused(void) { return 1; }");
  const Binary a =
      compile("a.so", kNestedCalls, "gcc -x c -O2 -shared -fPIC -g -Wl,--gc-sections dropped.c");
  std::vector<u64> offsets;
  const auto ranges = DebugInfo(*elf_at("a.so"), nullptr, false).list_units(offsets);
  BOOST_REQUIRE(ranges.size() == 1U);
  BOOST_TEST(ranges[0].start == a.symbols.at("host"));
  BOOST_TEST(offsets.at(ranges[0].ref) > 12U);  // Past the start of the first unit.
}

BOOST_AUTO_TEST_CASE(a_split_unit_is_joined_or_reported_missing) {
  const Binary a = compile("a.so", kNestedCalls, "gcc -x c -O2 -shared -fPIC -g -gsplit-dwarf");
  run("mv *.dwo moved");
  const auto joined = only_unit(DebugInfo(*elf_at("a.so"), nullptr, true),
                                [](const auto&, const auto&) { return elf_at("moved"); });
  BOOST_TEST(place_in(joined, a.symbols.at("in_inner")) == "3 inner@4 outer@5");
  BOOST_TEST(joined.missing_split_file.empty());
  const auto alone = only_unit(DebugInfo(*elf_at("a.so"), nullptr, true),
                               [](const auto&, const auto&) { return nullptr; });
  BOOST_TEST(place_in(alone, a.symbols.at("in_inner")) == "3");
  BOOST_TEST(alone.missing_split_file.ends_with("source.dwo"));
}

BOOST_AUTO_TEST_CASE(names_that_dwz_moved_come_from_the_shared_file) {
  const Binary a = compile("a.so", kNestedCalls, "gcc -x c -O2 -shared -fPIC -g");
  run("cp a.so b.so; dwz -m common a.so b.so; mv common moved");
  BOOST_TEST(place_in(only_unit(DebugInfo(*elf_at("a.so"), elf_at("moved").get(), true)),
                      a.symbols.at("in_inner")) == "3 inner@4 outer@5");
}

BOOST_AUTO_TEST_CASE(a_file_with_no_debug_data_is_unusable) {
  library("a.so", {"work"});
  BOOST_CHECK_THROW(DebugInfo(*elf_at("a.so"), nullptr, true), formats::UnusableFile);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
