#include "formats/elf/plt.h"

#include <elf.h>

#include "formats/elf/symbol_section.h"
#include "test/support/elf_files.h"
#include "test/support/needs.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(plt_test, Workspace)

namespace {
constexpr const char* kTwoImports =
    "void one(void), two(void); int f(void) { one(); two(); return 0; }";

// "NAME+OFFSET/SIZE" of the stub at an address of a.so.
std::string stub_text(u64 address) {
  const auto file = elf_at("a.so");
  const auto stub = formats::find_plt_stub(*file, address);
  if (!stub) return "none";
  const formats::SymbolSection symbols(file, *file->section_of_type(SHT_DYNSYM));
  return symbols.name(symbols.at(stub->symbol)) + '+' + std::to_string(address - stub->start) +
         '/' + std::to_string(stub->size);
}
}  // namespace

BOOST_AUTO_TEST_CASE(arm64_stubs_follow_a_header_and_grow_with_pointer_authentication,
                     *needs_arm64_compiler()) {
  for (const auto& [flags, place] :
       {std::pair<std::string, std::string>("", "+12/16"), {"-Wl,-z,pac-plt", "+12/24"}}) {
    const Binary a =
        compile("a.so", kTwoImports, "aarch64-linux-gnu-gcc -x c -shared -fPIC -nostdlib " + flags);
    for (const std::string name : {"one", "two"})
      BOOST_TEST(stub_text(stub_address(*this, "a.so", name, "aarch64-linux-gnu-objdump") + 12) ==
                 name + place);
    BOOST_TEST(stub_text(elf_at("a.so")->section(".plt")->address + 31) == "none");
    BOOST_TEST(stub_text(a.symbols.at("f")) == "none");
  }
}

BOOST_AUTO_TEST_CASE(the_shape_of_the_table_goes_by_the_machine, *needs_arm64_compiler()) {
  compile("built", kTwoImports, "aarch64-linux-gnu-gcc -x c -shared -fPIC -nostdlib");
  const u64 table = elf_at("built")->section(".plt")->address;
  const auto stub_as = [&](char machine) {
    const auto stub =
        formats::find_plt_stub(*elf_of(read("built").replace(18, 1, 1, machine)), table + 40);
    return stub ? spaced(std::vector{stub->start - table, stub->size}) : "none";
  };
  BOOST_TEST(stub_as(EM_ARM) == "32 12");
  BOOST_TEST(stub_as(static_cast<char>(EM_RISCV)) == "32 16");
  BOOST_TEST(stub_as(EM_S390) == "32 32");
  BOOST_TEST(stub_as(EM_MIPS) == "none");
}

#ifdef __x86_64__
BOOST_AUTO_TEST_CASE(x86_stubs_are_found_for_each_linker_and_width) {
  for (const std::string flags : {"", "-fuse-ld=lld", "-Wl,-z,ibtplt", "-m32"}) {
    compile("a.so", kTwoImports, "gcc -x c -shared -fPIC -nostdlib " + flags);
    BOOST_TEST(stub_text(stub_address(*this, "a.so", "one")) == "one+0/16", flags);
    BOOST_TEST(stub_text(stub_address(*this, "a.so", "two") + 15) == "two+15/16", flags);
    BOOST_TEST(stub_text(elf_at("a.so")->section(".plt")->address) == "none", flags);
  }
}

BOOST_AUTO_TEST_CASE(a_function_whose_address_is_taken_has_a_short_stub) {
  compile("a.so", "void one(void); void* f(void) { one(); return one; }",
          "gcc -x c -shared -fPIC -nostdlib");
  BOOST_TEST(stub_text(stub_address(*this, "a.so", "one") + 1) == "one+1/8");
}

BOOST_AUTO_TEST_CASE(an_indirect_function_is_known_by_its_resolver) {
  const Binary a = compile("a.so",
                           "static void* pick(void) { return 0; } static void fast(void) "
                           "__attribute__((ifunc(\"pick\"))); void f(void) { fast(); }",
                           "gcc -x c -shared -fPIC -nostdlib");
  const auto stub =
      formats::find_plt_stub(*elf_at("a.so"), stub_address(*this, "a.so", ".ABS.*")).value();
  BOOST_TEST(stub.symbol == 0U);
  BOOST_TEST(stub.resolver == a.symbols.at("pick"));
}
#endif

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
