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
  BOOST_TEST(formats::x86_frame_size(formats::as_bytes(kCode)).value_or(0) ==
             8U + 8 + 0x18 + 0x1000 + 128);
}

BOOST_AUTO_TEST_CASE(a_frame_that_grows_by_a_variable_has_no_size) {
  const auto has_size = [](const char* after_call) {
    const std::string code = std::string("\x53\xe8\1\1\1\1") + after_call;
    return formats::x86_frame_size(formats::as_bytes(code)).has_value();
  };
  // sub %rax,%rsp; sub %r8,%rsp; mov %rbx,%rsp; and $-32,%rsp; and $-4096,%rsp
  for (const char* code : {"\x48\x29\xc4", "\x4c\x29\xc4", "\x48\x89\xdc", "\x48\x83\xe4\xe0",
                           "\x48\x81\xe4\1\xf0\xff\xff"})
    BOOST_TEST(!has_size(code));
  // mov %rbp,%rsp; sub %rax,%r12; mov %rsp,%rdi; cmp %rax,%rsp
  for (const char* code : {"\x48\x89\xec", "\x49\x29\xc4", "\x48\x89\xe7", "\x48\x39\xc4"})
    BOOST_TEST(has_size(code));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
