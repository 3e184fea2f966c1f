#include <boost/test/unit_test.hpp>

#include "formats/dwarf/section_cursor.h"
#include "formats/errors.h"
#include "test/support/checks.h"

namespace pipex::test {

BOOST_AUTO_TEST_SUITE(section_cursor_test)

BOOST_AUTO_TEST_CASE(fields_straddle_pages_and_end_with_the_section) {
  using namespace std::string_literals;
  const std::string contents = std::string(8190, 'x') + "\x01\x02\x03\x04\x7e\xe5\x8e\x26"s +
                               std::string(9000, 't') + "\0after"s;
  formats::PageCache pages(0);
  const formats::PagedSection section{std::make_shared<formats::MemoryImage>(buffer_of(contents)),
                                      8190, 9009, !formats::kHostIsBigEndian};
  formats::SectionCursor cursor(pages, section, 0);
  BOOST_TEST(cursor.number(4) == 0x01020304U);
  BOOST_TEST(cursor.signed_leb() == -2);
  BOOST_TEST(cursor.unsigned_leb() == 624485U);
  BOOST_TEST(cursor.text() == std::string(9000, 't'));
  BOOST_TEST(thrown_by<formats::UnusableFile>([&] { cursor.byte(); }) ==
             "its debug data is damaged");
  BOOST_TEST(pages.memory_use() < 9 * kKiB);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
