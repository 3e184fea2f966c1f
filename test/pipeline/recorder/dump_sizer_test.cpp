#include "pipeline/recorder/dump_sizer.h"

#include "test/support/recorded.h"

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(dump_sizer_test)

#ifdef __x86_64__

struct Sizer : pipeline::DumpSizer {
  // Two full dumps of a process that has gone, with BP, SP and IP.
  void note_dumps(u64 frame_pointer, const std::vector<u64>& stack) {
    const std::array<u64, 3> registers{frame_pointer, 0x1000, 0x400};
    formats::SampleTail tail;
    tail.user_registers = {formats::Registers::kAbi64, 0x1c0, formats::Words(registers)};
    tail.user_stack = std::as_bytes(std::span(stack));
    for (int count = 0; count < 2; ++count) note_full_dump(-1, -1, tail);
  }
};

BOOST_FIXTURE_TEST_CASE(dumps_grow_unless_frame_pointers_reach_the_root, Sizer) {
  note_dumps(0x1000, {0, 0x500});
  BOOST_TEST(!end_round(kMillisecond, 1, 0));
  note_dumps(0, {0, 0x500});
  BOOST_TEST((end_round(2 * kMillisecond, 1, 0) && is_large()));
}

BOOST_FIXTURE_TEST_CASE(they_shrink_for_a_second_if_the_buffers_cannot_keep_up, Sizer) {
  note_dumps(0, {0});
  end_round(kMillisecond, 1, 0);
  BOOST_TEST((end_round(2 * kMillisecond, 1, 0.8) && !is_large()));
  BOOST_TEST(!end_round(900 * kMillisecond, 1, 0));
  BOOST_TEST(end_round(1002 * kMillisecond, 1, 0));
  for (int count = 0; count < 200; ++count) note_sample();
  BOOST_TEST((end_round(1012 * kMillisecond, 1, 0) && !is_large()));
}
#endif

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
