#include "formats/random_access.h"

#include "test/support/checks.h"

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(random_access_test)

BOOST_AUTO_TEST_CASE(a_range_is_read_whole_or_refused) {
  formats::MemoryImage image(buffer_of("abcdef"));
  BOOST_TEST(string_of(image.read(2, 4)) == "cdef");
  BOOST_TEST(image.read(6, 0).empty());
  BOOST_TEST(image.descriptor() == -1);
  for (const auto& range : {std::pair<u64, u64>(2, 5), {7, 0}, {1, ~u64{0}}, {~u64{0}, 2}}) {
    BOOST_TEST(thrown_by<formats::UnusableFile>([&] { image.read(range.first, range.second); }) ==
               "the file is cut short");
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
