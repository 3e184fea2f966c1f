#include "formats/elf/go_layout.h"

#include "formats/errors.h"
#include "test/support/elf_files.h"
#include "test/support/workspace.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(go_layout_test, Workspace)

namespace {
// A library with some C code, then `go_text`, then the given data.
Binary with_go_data(const Workspace& workspace, const std::string& data) {
  return workspace.compile(
      "a.so", ".text\n.zero 64\ngo_text: ret\n.section .go.buildinfo,\"a\"\n.byte 0\n" + data,
      "gcc -x assembler -shared -nostdlib -fuse-ld=lld");
}
std::string go_header(const std::string& text_start) {
  return ".balign 8\n.long 0xfffffff1\n.byte 0,0,1,8\n.quad 1,0," + text_start + ",72,0,0,0,0\n";
}
}  // namespace

BOOST_AUTO_TEST_CASE(the_table_of_a_pie_is_found_among_other_data) {
  const Binary a = with_go_data(
      *this, ".section .data.rel.ro,\"aw\"\n.quad 0xfffffff1,5\n" + go_header("go_text"));
  const auto layout = formats::GoLayout::of(*elf_at("a.so")).value();
  BOOST_TEST(layout.text_start == a.symbols.at("go_text"));
  BOOST_TEST(layout.table.size == 72U);
}

BOOST_AUTO_TEST_CASE(from_go_1_26_on_the_module_has_the_start_of_the_text) {
  const std::string table = ".section .gopclntab,\"a\"\n" + go_header("0");
  const Binary a =
      with_go_data(*this, table + ".section .go.module,\"aw\"\n.zero 176\n.quad go_text\n");
  BOOST_TEST(formats::GoLayout::of(*elf_at("a.so")).value().text_start == a.symbols.at("go_text"));
  with_go_data(*this, table);
  BOOST_CHECK_THROW(formats::GoLayout::of(*elf_at("a.so")), formats::UnusableFile);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
