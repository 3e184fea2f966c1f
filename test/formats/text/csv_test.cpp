#include "formats/text/csv.h"

#include <boost/test/unit_test.hpp>

namespace pipex::test {
namespace {
std::string csv_cell_of(std::string_view text) {
  std::string cell;
  formats::append_csv_text(cell, text);
  return cell;
}
}  // namespace

BOOST_AUTO_TEST_SUITE(csv_test)

BOOST_AUTO_TEST_CASE(only_cells_with_separators_or_quotes_are_quoted) {
  BOOST_TEST(csv_cell_of("").empty());
  BOOST_TEST(csv_cell_of("a-b=c") == "a-b=c");
  BOOST_TEST(csv_cell_of("f<a,b>") == "\"f<a,b>\"");
  BOOST_TEST(csv_cell_of("a;b") == "\"a;b\"");
  BOOST_TEST(csv_cell_of("operator\"\"_s") == "\"operator\"\"\"\"_s\"");
}

BOOST_AUTO_TEST_CASE(a_formula_stays_text) {
  BOOST_TEST(csv_cell_of("=1+1") == "\"'=1+1\"");
  BOOST_TEST(csv_cell_of("+a") == "\"'+a\"");
  BOOST_TEST(csv_cell_of("-[View draw]") == "\"'-[View draw]\"");
  BOOST_TEST(csv_cell_of("  @a") == "\"'  @a\"");
  BOOST_TEST(csv_cell_of("\t=a\r\n\xff") == "\\x09=a\\x0d\\x0a\\xff");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
