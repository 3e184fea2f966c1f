#include "formats/page_cache.h"

#include "formats/errors.h"
#include "test/support/checks.h"

namespace pipex::test {

BOOST_AUTO_TEST_SUITE(page_cache_test)

BOOST_AUTO_TEST_CASE(a_read_crosses_pages_and_ends_with_the_file) {
  const std::string contents = noise(20'000);
  const auto file = std::make_shared<formats::MemoryImage>(buffer_of(contents));
  formats::PageCache pages(0);
  Buffer bytes(12'000);
  pages.read(file, 8000, bytes);
  BOOST_TEST((formats::as_text(bytes) == contents.substr(8000)));
  BOOST_CHECK_THROW(pages.read(file, 8001, bytes), formats::UnusableFile);
}

BOOST_AUTO_TEST_CASE(a_page_is_read_once_until_the_cache_is_cleared) {
  const auto file = std::make_shared<formats::MemoryImage>(buffer_of("old"));
  formats::PageCache pages(64 * kKiB);
  const auto text = [&] {
    Buffer bytes(3);
    pages.read(file, 0, bytes);
    return std::string(formats::as_text(bytes));
  };
  BOOST_TEST(text() == "old");
  std::ranges::copy(formats::as_bytes("new"), file->image().begin());
  BOOST_TEST(text() == "old");
  pages.clear();
  BOOST_TEST(pages.memory_use() == 0U);
  BOOST_TEST(text() == "new");
}

BOOST_AUTO_TEST_CASE(a_file_is_neither_kept_alive_nor_mistaken_for_the_next) {
  formats::PageCache pages(0);
  for (const std::string_view contents : {"one", "two"}) {
    const std::shared_ptr<formats::RandomAccess> file =
        std::make_shared<formats::MemoryImage>(buffer_of(contents));
    Buffer bytes(3);
    pages.read(file, 0, bytes);
    BOOST_TEST(formats::as_text(bytes) == contents);
    BOOST_TEST(file.use_count() == 1);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
