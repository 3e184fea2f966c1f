#include <boost/test/unit_test.hpp>

#include "formats/text/folded.h"

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(folded_line_test)

using formats::FoldedLine;

BOOST_AUTO_TEST_CASE(the_weight_is_the_last_word_and_a_whole_number) {
  const auto line = FoldedLine::parse("main;operator new 2 \t12").value();
  BOOST_TEST(line.stack == "main;operator new 2");
  BOOST_TEST(line.weight == 12U);
  for (const char* text : {"main;work 1.5", "main -1", "main", " 12", ""})
    BOOST_TEST(!FoldedLine::parse(text), text);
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
