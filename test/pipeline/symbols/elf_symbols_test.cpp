#include "pipeline/symbols/elf_symbols.h"

#include "test/support/elf_files.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(elf_symbols_test, Workspace)

namespace {
constexpr const char* kFunctionMacro = R"(.macro function name, size
.type \name,%function; .size \name,\size; \name:
.endm
)";

std::string names_at(const Workspace& workspace, const std::string& source,
                     const std::vector<u64>& offsets, const std::string& flags = "") {
  const Binary a = workspace.compile("a.so", kFunctionMacro + ("start: .fill 16\n" + source),
                                     "gcc -x assembler -shared -nostdlib");
  StreamBuilder stream;
  stream.map(a.code());
  for (const u64 offset : offsets) stream.sample({.ip = a.at("start") + 12 + offset});
  return workspace.run("pipex script -F ip,sym " + flags + " | awk '{print $2}' | xargs",
                       stream.pipe());
}
}  // namespace

BOOST_AUTO_TEST_CASE(aliases_are_chosen_as_perf_chooses) {
  BOOST_TEST(names_at(*this, R"(.weak weak_name; function weak_name,16; function local,16; .fill 16
    function long_local,16; .globl global; function global,16; .fill 16
    function __inner,16; function _outer,16; .fill 16
    function short,16; function longer,16; .fill 16
    )",
                      {0, 16, 32, 48}) == "local global _outer longer\n");
}

BOOST_AUTO_TEST_CASE(a_function_goes_on_after_one_inside_it_and_a_gap_has_no_name) {
  BOOST_TEST(names_at(*this, "function outer,48; .fill 16; function inner,16; .fill 48\n",
                      {15, 16, 32, 48}) == "outer inner outer [unknown]\n");
}

BOOST_AUTO_TEST_CASE(names_are_demangled_unless_that_is_turned_off) {
  BOOST_TEST(names_at(*this, "function _ZN1a1bEi,16; .fill 16\n", {0}) == "a::b\n");
  BOOST_TEST(names_at(*this, "function _ZN1a1bEi,16; .fill 16\n", {0}, "--no-demangle") ==
             "_ZN1a1bEi\n");
}

BOOST_AUTO_TEST_CASE(the_byte_before_a_signal_trampoline_is_the_trampolines) {
  BOOST_TEST(
      names_at(
          *this,
          "function f,8; .fill 16; function __restore_rt,8; .fill 16; function g,8; .fill 16\n",
          {15, 31}) == "__restore_rt [unknown]\n");
}

BOOST_AUTO_TEST_CASE(damaged_packed_symbols_leave_the_exported_names) {
  const Binary a = library("a.so", {"work"});
  run("echo this is not xz data >junk; strip a.so; objcopy --add-section .gnu_debugdata=junk a.so");
  BOOST_TEST(rows(StreamBuilder().map(a.code()).sample({.ip = a.at("work")}).pipe()) == "1 work");
}

BOOST_AUTO_TEST_CASE(the_tables_of_many_files_share_one_cache_of_pages) {
  run("as -o a.o", "f: nop\n" + std::string(30'000, 'n') + ": nop\n");
  pipeline::MemoryBudget budget(kGiB);
  pipeline::ScratchFile scratch;
  formats::PageCache pages(64 * kKiB);
  for (int file = 0; file < 10; ++file) {
    const pipeline::ElfSymbols symbols({budget, scratch}, elf_at("a.o"), nullptr, {}, &pages);
    BOOST_TEST(symbols.name_of(0, false) == "f");
    BOOST_TEST(symbols.name_of(1, false).size() == 30'000U);
  }
  BOOST_TEST((pages.memory_use() > 30'000U && pages.memory_use() < 65 * kKiB));
}

BOOST_AUTO_TEST_CASE(debug_data_is_not_read_for_the_header_of_the_plt) {
  const Binary a =
      compile("a.so", R"(asm(".fill 16"); void other(void); void f(void) { other(); })",
              "gcc -x c -g -gz=zlib -shared -fPIC -nostdlib");
  const auto file = elf_at("a.so");
  write("a.so", read("a.so").replace(file->section(".debug_info")->offset + 24, 4, "junk"));
  const auto warns_at = [&](u64 address) {
    const u64 ip = a.at("f") - a.symbols.at("f") + address;
    return contains(run("pipex report --stdio --no-inline 2>&1",
                        StreamBuilder().map(a.code()).sample({.ip = ip}).pipe()),
                    "zlib data is damaged");
  };
  BOOST_TEST(warns_at(file->section(".text")->address));
  BOOST_TEST(!warns_at(file->section(".plt")->address));
}

BOOST_AUTO_TEST_CASE(
    debug_data_names_a_short_function_without_a_symbol_and_is_not_read_for_padding) {
  const Binary a = compile(
      "a.so",
      "void f(void) {} void g(void) {} __attribute__((aligned(1))) static void hidden(void) {} "
      "void h(void) { hidden(); }",
      "gcc -x c -g -gz=zlib -shared -fPIC -nostdlib -fno-toplevel-reorder -falign-functions=32");
  run("objcopy -N hidden a.so");
  const auto report_at = [&](u64 ip) {
    return run("pipex report --stdio --no-inline 2>&1",
               StreamBuilder().map(a.code()).sample({.ip = ip}).pipe());
  };
  BOOST_TEST(contains(report_at(a.at("hidden")), "[.] hidden"));
  write("a.so",
        read("a.so").replace(elf_at("a.so")->section(".debug_info")->offset + 24, 4, "junk"));
  BOOST_TEST(contains(report_at(a.at("hidden")), "zlib data is damaged"));
  BOOST_TEST(!contains(report_at(a.at("g") - 1), "zlib data is damaged"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
