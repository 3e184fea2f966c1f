#include <fmt/core.h>
#include <boost/test/unit_test.hpp>

#include "formats/text/instruction.h"

namespace pipex::test {

BOOST_AUTO_TEST_SUITE(instruction_test)

BOOST_AUTO_TEST_CASE(the_lines_of_both_objdumps_are_read) {
  for (const auto& [line, wanted] : std::initializer_list<std::pair<const char*, const char*>>{
           {"  401136:\tidiv   %rdi", "401136 idiv   %rdi"},
           {"    1130:      \tcallq\t0x1020 <_Z1fv@plt>", "1130 callq  0x1020 -> 1020 _Z1fv@plt"},
           {" 2f4:\tb.ne\t2e0 <work+0x10>  // b.any", "2f4 b.ne   2e0  // b.any -> 2e0 work+0x10"},
           {" 10:\tmov    0x2(%rip),%rax        # 4018 <sink>",
            "10 mov    0x2(%rip),%rax        # 4018 -> 4018 sink"},
           {" 20:\tcall   0x1100", "20 call   0x1100 -> 1100 "},
           {" 30:\tret", "30 ret"}}) {
    const auto parsed = formats::Instruction::parse(line).value();
    BOOST_TEST(fmt::format("{:x} {}", parsed.address, parsed.text) +
                   (parsed.target
                        ? fmt::format(" -> {:x} {}", parsed.target->address, parsed.target->label)
                        : "") ==
               wanted);
  }
  for (const char* line : {"", "0000000000001129 <work>:", "Disassembly of section .text:",
                           "/dev/fd/5:     file format elf64", "\t...", "10:"})
    BOOST_TEST(!formats::Instruction::parse(line), line);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
