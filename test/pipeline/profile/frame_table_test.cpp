#include "pipeline/profile/frame_table.h"

#include <fmt/core.h>

#include <boost/test/unit_test.hpp>

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(frame_table_test)

using formats::CpuMode;

BOOST_AUTO_TEST_CASE(a_frame_comes_back_whole_with_its_first_address) {
  pipeline::FrameTable table;
  const pipeline::ProfileFrame frame{u64{1} << 40, 2, 3, 4, 5, 6, 7, 8, CpuMode::guest_user, true};
  BOOST_TEST(table.intern(frame, 0x100) == 1U);
  BOOST_TEST(table.intern(frame, 0x200) == 1U);
  BOOST_TEST(table.address_of(1) == 0x100U);
  const pipeline::ProfileFrame kept = table[1];
  BOOST_TEST(fmt::format("{:x} {} {} {} {} {} {} {} {} {}", kept.offset, kept.function_start,
                         kept.module, kept.function, kept.file, kept.line, kept.symbol,
                         kept.defining_file, kept.mode == CpuMode::guest_user,
                         kept.is_inlined) == "10000000000 2 3 4 5 6 7 8 true true");
}

BOOST_AUTO_TEST_CASE(no_frame_is_frame_zero_not_even_an_empty_one) {
  pipeline::FrameTable table;
  BOOST_TEST(table.size() == 1U);
  BOOST_TEST(table.intern({}) == 1U);
}

BOOST_AUTO_TEST_CASE(an_unmapped_frame_is_the_same_whichever_way_it_is_added) {
  pipeline::FrameTable table;
  table.intern({.function = 9});
  for (u16 misc = 0; misc < 8; ++misc) {
    const CpuMode mode = formats::cpu_mode(misc);
    const pipeline::FrameId id = table.intern_unmapped(0x40, mode, 0x41);
    BOOST_TEST(id == 2U + misc);
    BOOST_TEST(table.intern({.offset = 0x40, .mode = mode}) == id);
    BOOST_TEST(table.address_of(id) == 0x41U);
  }
}

BOOST_AUTO_TEST_CASE(a_whole_function_differs_from_its_offsets_and_lines) {
  pipeline::FrameTable table;
  for (const u64 address : {0x100, 0x200}) {
    BOOST_TEST(table.intern({.offset = 5, .function = 9}) == 1U);
    BOOST_TEST(table.intern({.function = 9}, address) == 2U);
    BOOST_TEST(table.intern({.function = 9, .line = 5}) == 3U);
    BOOST_TEST(table.intern({.function = 8}) == 4U);
  }
  BOOST_TEST(table.address_of(2) == 0x100U);
  const pipeline::FrameId unmapped = table.intern_unmapped(0, CpuMode::user, 0);
  BOOST_TEST(table.intern({.mode = CpuMode::user}) == unmapped);
}

BOOST_AUTO_TEST_CASE(the_frames_of_one_function_share_its_fields) {
  pipeline::FrameTable table;
  for (u32 i = 0; i < 20'000; ++i) table.intern({.offset = i / 2, .function = 1, .line = i % 2});
  BOOST_TEST(table.size() == 20'001U);
  BOOST_TEST(table.memory_use() < 20'000U * 36);
}

BOOST_AUTO_TEST_CASE(an_unmapped_frame_keeps_its_address_once) {
  pipeline::FrameTable table;
  for (u64 address = 1; address <= 20'000; ++address)
    table.intern_unmapped(address, CpuMode::user, address);
  BOOST_TEST(table.address_of(12'345) == 12'345U);
  BOOST_TEST(table.memory_use() < 20'000U * 28);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
