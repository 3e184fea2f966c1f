#include <boost/test/unit_test.hpp>

#include "formats/elf/demangle.h"
#include "formats/text/escape.h"
#include "formats/text/folded.h"
#include "formats/text/symbol_lists.h"

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(text_test)

using formats::demangle;

BOOST_AUTO_TEST_CASE(only_the_outermost_parameter_list_goes) {
  BOOST_TEST(demangle("_ZN3BoxIL4Kind0EE3getEv") == "Box<(Kind)0>::get");
  BOOST_TEST(demangle("_ZN3BoxIL4Kind1EE3getEv") == "Box<(Kind)1>::get");
  BOOST_TEST(demangle("_ZZ4workiENKUliE_clEi") == "work(int)::{lambda(int)#1}::operator()");
  BOOST_TEST(demangle("_ZN12_GLOBAL__N_14stepEv") == "(anonymous namespace)::step");
  BOOST_TEST(demangle("_Z4workv@@LIB_1") == "work@@LIB_1");
  BOOST_TEST(demangle("_Znot_mangled") == "_Znot_mangled");
}

BOOST_AUTO_TEST_CASE(rust_names_lose_their_hashes) {
  BOOST_TEST(demangle("_ZN4core3fmt5write17h0123456789abcdefE") == "core::fmt::write");
  BOOST_TEST(demangle("_ZN4core3fmt5write17h0123456789abcdefE.llvm.42") == "core::fmt::write");
  BOOST_TEST(demangle("_RNvCs15kBYyAo9fc_7mycrate7example") == "mycrate::example");
}

BOOST_AUTO_TEST_CASE(controls_and_invalid_utf8_are_spelled_out) {
  BOOST_TEST(formats::printable("a\x1b[2J\xff\xc2\x9b\xc3\xa9") ==
             "a\\x1b[2J\\xff\\xc2\\x9b\xc3\xa9");
  BOOST_TEST(formats::xml_text("<a&\"b\">") == "&lt;a&amp;&quot;b&quot;&gt;");
  BOOST_TEST(formats::json_string("\"\n") == "\"\\\"\\\\x0a\"");
  BOOST_TEST(formats::markdown_text("a|`b`") == "`` a\\|`b` ``");
  BOOST_TEST(formats::first_characters("\xc3\xa9\xc3\xa9", 1) == "\xc3\xa9");
}

BOOST_AUTO_TEST_CASE(folded_names_have_one_substitute_for_the_separator) {
  BOOST_TEST(formats::folded_name("sum::<[u32; 4]>") == "sum::<[u32: 4]>");
  BOOST_TEST(formats::folded_name("[io pool 3]", true) == "[io_pool_3]");
  BOOST_TEST(!formats::FoldedLine::parse("main;work 1.5"));
}

BOOST_AUTO_TEST_CASE(symbol_lists_take_either_kind_of_number_and_blank) {
  const auto code =
      formats::PerfMapLine::parse("0x7F00\t40 JS:~run my app.js").value_or(formats::PerfMapLine());
  BOOST_TEST(code.start == 0x7f00U);
  BOOST_TEST(code.name == "JS:~run my app.js");
  BOOST_TEST(formats::KallsymsLine::parse("ffffffffc0001000 t probe\t[ext4]")
                 .value_or(formats::KallsymsLine())
                 .module == "[ext4]");
  BOOST_TEST(!formats::KallsymsLine::parse("address type name"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
