#include <boost/test/unit_test.hpp>

#include "formats/text/folded.h"

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(folded_line_test)

using formats::FoldedEntry;

BOOST_AUTO_TEST_CASE(the_weight_is_the_last_word) {
  const auto line = FoldedEntry::parse("main;operator new \t12");
  BOOST_TEST((line.kind == FoldedEntry::Kind::stack));
  BOOST_TEST(line.stack == "main;operator new");
  for (const char* text : {"main;work x", "main"})
    BOOST_TEST((FoldedEntry::parse(text).kind == FoldedEntry::Kind::neither), text);
}

BOOST_AUTO_TEST_CASE(folded_names_have_one_substitute_for_the_separator) {
  BOOST_TEST(formats::folded_name("sum::<[u32; 4]>") == "sum::<[u32: 4]>");
  BOOST_TEST(formats::folded_command("[io pool 3]") == "[io_pool_3]");
  BOOST_TEST(formats::folded_name("a\nb") == "a\\x0ab");
}

BOOST_AUTO_TEST_CASE(only_the_collapsers_marks_are_taken_off) {
  for (const char* frame : {"f_[k]", "f_[i]", "f_[j]", "f_[w]"})
    BOOST_TEST(formats::without_annotation(frame) == "f");
  BOOST_TEST(formats::without_annotation("f_[x]") == "f_[x]");
  BOOST_TEST(formats::without_annotation("_[k]") == "_[k]");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
