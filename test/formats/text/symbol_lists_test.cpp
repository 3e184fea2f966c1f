#include "formats/text/symbol_lists.h"

#include <boost/test/unit_test.hpp>

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(symbol_lists_test)

using formats::KallsymsLine;
using formats::PerfMapLine;

BOOST_AUTO_TEST_CASE(a_perf_map_takes_either_kind_of_number_and_blank) {
  const auto code = PerfMapLine::parse("0x7F00\t40 JS:~run my app.js").value();
  BOOST_TEST(code.start == 0x7f00U);
  BOOST_TEST(code.size == 0x40U);
  BOOST_TEST(code.name == "JS:~run my app.js");
  for (const char* line : {"10 20", "start 20 f", "10 size f", "ffffffffffffffff 2 wraps"})
    BOOST_TEST(!PerfMapLine::parse(line), line);
}

BOOST_AUTO_TEST_CASE(a_kernel_symbol_may_name_its_module) {
  const auto symbol = KallsymsLine::parse("ffffffffc0001000 t probe\t[ext4]").value();
  BOOST_TEST(symbol.address == 0xffffffffc0001000U);
  BOOST_TEST(symbol.name == "probe");
  BOOST_TEST(symbol.module == "[ext4]");
  BOOST_TEST(KallsymsLine::parse("10 T start stray").value().module.empty());
  for (const char* line : {"address type name", "10 TT name", "10 T"})
    BOOST_TEST(!KallsymsLine::parse(line), line);
}

BOOST_AUTO_TEST_CASE(absolute_symbols_and_arm_markers_name_nothing) {
  for (const char* line : {"10 T f", "10 w f", "10 D f", "10 b f"})
    BOOST_TEST(KallsymsLine::parse(line).value().names_code_or_data(), line);
  for (const char* line : {"10 A f", "10 r f", "10 t $x"})
    BOOST_TEST(!KallsymsLine::parse(line).value().names_code_or_data(), line);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
