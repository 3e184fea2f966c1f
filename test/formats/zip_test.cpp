#include "formats/zip.h"

#include <boost/test/unit_test.hpp>

#include "formats/field_writer.h"

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(zip_test)

BOOST_AUTO_TEST_CASE(a_member_whose_size_and_place_are_in_a_zip64_field_is_found) {
  constexpr u32 kTooLarge = 0xffffffff;
  formats::FieldWriter zip;
  zip.put_zeros(7).put(0x04034b50).put_zeros(22).put(u16{1}).put(u16{2}).put_zeros(3 + 100);
  const auto directory = static_cast<u32>(zip.size());
  zip.put(0x02014b50).put_zeros(16).put(kTooLarge).put(kTooLarge).put(u16{1}).put(u16{28});
  zip.put_zeros(10).put(kTooLarge).put(u8{'a'});
  zip.put(u16{1}).put(u16{24}).put(u64{100}).put(u64{100}).put(u64{7});
  const auto size = static_cast<u32>(zip.size() - directory);
  zip.put(0x06054b50).put_zeros(4).put(u16{1}).put(u16{1}).put(size).put(directory).put(u16{0});
  const auto file = std::make_shared<formats::MemoryImage>(zip.take());
  const formats::ZipMember member = formats::stored_zip_member_at(file, 139).value();
  BOOST_TEST(member.offset == 40U);
  BOOST_TEST(member.size == 100U);
  BOOST_TEST(!formats::stored_zip_member_at(file, 140));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
