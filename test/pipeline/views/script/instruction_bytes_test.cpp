#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(instruction_bytes_test, Example)

BOOST_AUTO_TEST_CASE(an_instruction_is_read_from_the_binary_if_there_is_one) {
  const Binary binary =
      compile("code.so", ".text\n.globl f\nf: .byte 0, 0, 0, 0, 0x48, 0x8b, 0x47, 0x08, 0xc3\n",
              "gcc -x assembler -shared -nostdlib");
  StreamBuilder stream;
  stream.map(binary.code()).map({7, 0x1000, 0x1000, 0, "/gone"});
  stream.sample({.ip = binary.at("f")}).sample({.ip = 0x1004}).sample({.ip = 0x9000});
  BOOST_TEST(run("pipex script -F insn,insnlen", stream.pipe()) ==
             " ilen: 4 insn: 48 8b 47 08\n ilen: 0\n ilen: 0\n");
}

BOOST_AUTO_TEST_CASE(a_machine_whose_instructions_are_not_known_is_refused) {
  BOOST_TEST(refusal("pipex script -F +insn",
                     StreamBuilder().feature(formats::feature::kArch, "s390x").sample({}).pipe()) ==
             "the fields insn and insnlen are for x86 and arm64, and this recording is of s390x");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
