#include "formats/text/pattern.h"

#include <boost/test/unit_test.hpp>

// test/browser/pattern_cases.js has the cases that the page and the SVG share.
namespace pipex::test {
BOOST_AUTO_TEST_SUITE(pattern_test)

BOOST_AUTO_TEST_CASE(only_a_search_ignores_case_and_takes_what_is_half_typed) {
  formats::Pattern pattern;
  pattern.add("parse");
  BOOST_TEST(!pattern.is_found_in("Parse"));
  BOOST_TEST(formats::Pattern::for_search("parse").is_found_in("Parse"));
  BOOST_TEST(formats::Pattern::for_search("^pa.*E$").is_found_in("Parse"));
  BOOST_TEST(formats::Pattern::for_search("f(in").is_found_in("f(int)"));
  for (const char* text : {"f(in", "a|(b", " "})
    BOOST_CHECK_THROW(pattern.add(text), std::runtime_error);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
