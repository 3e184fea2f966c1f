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
  BOOST_TEST(formats::x86_frame_of(formats::as_bytes(kCode)).size == 8U + 8 + 0x18 + 0x1000 + 128);
}

BOOST_AUTO_TEST_CASE(a_frame_may_grow_by_more_than_arguments) {
  const auto may_grow = [](const char* after_call) {
    const std::string code = std::string("\x53\xe8\1\1\1\1") + after_call;
    return formats::x86_frame_of(formats::as_bytes(code)).may_grow;
  };
  // sub %rax,%rsp; sub %r8,%rsp; mov %rbx,%rsp; cmp %r11,%rsp; and $-32,%rsp; and $-4096,%rsp;
  // sub $80,%rsp
  for (const char* code : {"\x48\x29\xc4", "\x4c\x29\xc4", "\x48\x89\xdc", "\x4c\x39\xdc",
                           "\x48\x83\xe4\xe0", "\x48\x81\xe4\1\xf0\xff\xff", "\x48\x83\xec\x50"})
    BOOST_TEST(may_grow(code));
  // mov %rbp,%rsp; sub %rax,%r12; mov %rsp,%rdi; sub $8,%rsp
  for (const char* code : {"\x48\x89\xec", "\x49\x29\xc4", "\x48\x89\xe7", "\x48\x83\xec\x08"})
    BOOST_TEST(!may_grow(code));
}

BOOST_AUTO_TEST_CASE(only_a_direct_call_has_a_target) {
  const auto target = [](std::string_view code) {
    return formats::x86_call_target(formats::as_bytes(code), 1000).value_or(0);
  };
  BOOST_TEST(target("\x90\xe8\xf6\xff\xff\xff") == 990U);
  BOOST_TEST(target("\x90\x90\x90\xff\xd0") == 0U);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
