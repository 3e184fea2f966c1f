#include "pipeline/recorder/dump_sizer.h"

#include <sys/mman.h>

#include "test/support/recorded.h"

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(dump_sizer_test)

#ifdef __x86_64__

struct Sizer : pipeline::DumpSizer {
  // Two full dumps, with BP, SP and IP. By default the process has gone.
  void note_dumps(u64 frame_pointer, const std::vector<u64>& stack, i32 pid = -1) {
    const std::array<u64, 3> registers{frame_pointer, 0x1000, 0x400};
    formats::SampleTail tail;
    tail.user_registers = {formats::Registers::kAbi64, 0x1c0, formats::Words(registers)};
    tail.user_stack = std::as_bytes(std::span(stack));
    for (int count = 0; count < 2; ++count) note_dump(pid, pid, tail, true);
  }
};

BOOST_FIXTURE_TEST_CASE(dumps_grow_unless_frame_pointers_reach_the_root, Sizer) {
  note_dumps(0x1000, {0, 0x500});
  BOOST_TEST(!end_round(kMillisecond, 1, 0));
  note_dumps(0, {0, 0x500});
  BOOST_TEST((end_round(2 * kMillisecond, 1, 0) && is_large()));
}

BOOST_AUTO_TEST_CASE(a_zero_among_local_variables_is_no_root) {
  const auto grows = [](u64 return_address) {
    Sizer sizer;
    sizer.note_dumps(0x1000, {0, return_address}, ::getpid());
    return sizer.end_round(kMillisecond, 1, 0);
  };
  BOOST_TEST(!grows(reinterpret_cast<u64>(&::getpid)));
  BOOST_TEST(grows(reinterpret_cast<u64>(&environ)));
  BOOST_TEST(grows(1));
}

BOOST_AUTO_TEST_CASE(a_process_with_very_many_maps_is_read_once_a_second) {
  const auto sees_new_code = [](std::size_t maps) {
    const std::size_t page = ::getpagesize();
    const std::size_t size = (maps + 1) * page;
    const std::shared_ptr<char> pages(
        static_cast<char*>(::mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)),
        [size](char* start) { ::munmap(start, size); });
    for (std::size_t at = 1; at < maps; at += 2)
      ::mprotect(pages.get() + at * page, page, PROT_READ);
    Sizer sizer;
    sizer.note_dumps(0x1000, {0, reinterpret_cast<u64>(&::getpid)}, ::getpid());
    ::mprotect(pages.get(), page, PROT_READ | PROT_EXEC);
    sizer.note_dumps(0x1000, {0, reinterpret_cast<u64>(pages.get()) + 16}, ::getpid());
    return !sizer.end_round(kMillisecond, 1, 0);
  };
  BOOST_TEST(sees_new_code(2));
  BOOST_TEST(!sees_new_code(10'000));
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
