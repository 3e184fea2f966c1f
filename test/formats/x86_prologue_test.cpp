#include "formats/x86_prologue.h"

#include "test/support/checks.h"

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(x86_prologue_test)

BOOST_AUTO_TEST_CASE(pushes_and_subtractions_count_up_to_the_first_call) {
  using namespace std::string_view_literals;
  // push %r12; mov $0x55,%al; push %rbx; sub $0x18,%rsp; sub $0x1000,%rsp; add $-128,%rsp;
  // call; push %rax
  constexpr auto kCode =
      "\x41\x54\xb0\x55\x53\x48\x83\xec\x18\x48\x81\xec\x00\x10\x00\x00\x48\x83\xc4\x80\xe8\0\0\0\0\x50"sv;
  BOOST_TEST(formats::x86_frame_size(formats::as_bytes(kCode)) == 8U + 8 + 0x18 + 0x1000 + 128);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
