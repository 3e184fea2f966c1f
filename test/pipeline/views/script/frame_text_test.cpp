#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(frame_text_test, Example)

BOOST_AUTO_TEST_CASE(a_stack_has_a_line_for_each_frame) {
  const std::string stream = started().sample(in("main;alloc")).pipe();
  BOOST_TEST(printed("pipex script -F ip", stream) ==
             "\n\t    7f1000001004\n\t    7f0000001004\n\n");
  BOOST_TEST(printed("pipex script -F ip,sym,symoff,dso", stream) ==
             "\n\t    7f1000001004 alloc+0x4 (/libc.so)\n\t    7f0000001004 main+0x4 (/app)\n\n");
  BOOST_TEST(printed("pipex script -F ip,sym,dsoff,srcline", stream) ==
             "\n\t    7f1000001004 alloc (/libc.so+0x1004)\n  alloc.c:10"
             "\n\t    7f0000001004 main (/app+0x1004)\n  app.c:10\n\n");
}

BOOST_AUTO_TEST_CASE(without_a_stack_the_place_is_on_the_samples_line) {
  const std::string stream = started({}).sample({.ip = at("parse", 0x1a)}).pipe();
  for (const auto& [fields, expected] : {std::pair("ip", ""),
                                         {"ip,sym", " parse"},
                                         {"ip,sym,symoff", " parse+0x1a"},
                                         {"ip,dso", " (/app)"},
                                         {"ip,dsoff", " (/app+0x111a)"},
                                         {"ip,srcline", "\n  parse.c:21"}}) {
    BOOST_TEST(printed(std::string("pipex script -F ") + fields, stream) ==
               std::string("     7f000000111a") + expected + '\n');
  }
}

BOOST_AUTO_TEST_CASE(an_address_of_any_length_ends_in_the_same_column) {
  StreamBuilder stream;
  for (const u64 ip :
       {0x0UL, 0xaUL, 0x90000000UL, 0x100000000UL, 0x123456789abcdefUL, 0xfedcba9876543210UL})
    stream.sample({.ip = ip});
  BOOST_TEST(run("pipex script -F ip", stream.pipe()) ==
             "                0\n"
             "                a\n"
             "         90000000\n"
             "        100000000\n"
             "  123456789abcdef\n"
             " fedcba9876543210\n");
}

BOOST_AUTO_TEST_CASE(a_return_address_belongs_to_the_call_before_it) {
  // One address is the start of `parse` when sampled, and the end of `main` when returned to.
  const std::string stream =
      started().sample({.ip = at("parse", 0), .callers = {at("parse", 0)}}).pipe();
  BOOST_TEST(squeezed(printed("pipex script -F ip,sym,symoff,srcline", stream)) ==
             "7f0000001100 parse+0x0; parse.c:20; 7f0000001100 main+0x100; app.c:11");
}

BOOST_AUTO_TEST_CASE(what_is_not_known_is_said_to_be_unknown) {
  const std::string stream =
      started({}).sample({.ip = kBase + 0x1f00}).sample({.ip = 0x1234}).pipe();
  BOOST_TEST(printed("pipex script -F ip,sym,symoff,dsoff,srcline", stream) ==
             "     7f0000001f00 [unknown] (/app+0x1f00)\n  app[1f00]\n"
             "             1234 [unknown] ([unknown])\n");
}

BOOST_AUTO_TEST_CASE(kernel_frames_come_before_the_users) {
  BOOST_TEST(
      printed("pipex script -F ip,sym,symoff,dsoff --kallsyms kallsyms", kernel_profile().pipe()) ==
      "\n\tffffffff81000104 schedule+0x4 ([kernel.kallsyms])"
      "\n\t    7f0000001004 main+0x4 (/app+0x1004)\n\n");
}

BOOST_AUTO_TEST_CASE(inlined_frames_share_their_hosts_address) {
  const std::string stream = inlined_profile();
  // The compiler chooses the address.
  const std::string hide = " | sed 's/7f2000[0-9a-f]*/A/'";
  BOOST_TEST(
      squeezed(printed("pipex script -F ip,sym,dso" + hide, stream)) ==
      "A inner (inlined); A outer (inlined); A host (/inlined.so); 7f0000001004 main (/app)");
  BOOST_TEST(squeezed(run("pipex script -F ip,sym,srcline" + hide, stream)) ==
             "A inner; source:2 (inlined); A outer; source:3 (inlined); A host; source:4; "
             "7f0000001004 main; app.c:10");
  BOOST_TEST(squeezed(run("pipex script -G -F ip,sym,srcline" + hide, stream)) ==
             "A host; source:2");
}

BOOST_AUTO_TEST_CASE(a_place_is_named_anew_when_its_map_changes) {
  StreamBuilder stream = started({});
  stream.sample(in("main")).map(libc.code(7, kBase)).sample(in("main"));
  BOOST_TEST(squeezed(printed("pipex script -F ip,sym,dso", stream.pipe())) ==
             "7f0000001004 main (/app); 7f0000001004 alloc (/libc.so)");
}

BOOST_AUTO_TEST_CASE(a_long_name_is_printed_whole) {
  const std::string name(5000, 'n');
  run("objcopy --redefine-sym main=" + name + " app");
  BOOST_TEST(run("pipex script -F ip,sym", started({}).sample(in("main")).pipe()) ==
             "     7f0000001004 " + name + '\n');
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
