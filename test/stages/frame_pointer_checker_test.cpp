#include <boost/test/unit_test.hpp>

#include "test/support/example.h"

namespace pipex::test {

BOOST_FIXTURE_TEST_SUITE(frame_pointer_checker_test, Example)

BOOST_AUTO_TEST_CASE(
    stacks_that_stray_or_have_no_caller_are_broken_unless_they_reached_the_c_library) {
  const auto said_of = [this](const std::vector<u64>& callers) {
    StreamBuilder stream = started();
    for (int i = 0; i < 50; ++i)
      stream.sample(in("main;parse")).sample({.ip = at("draw"), .callers = callers});
    return shell("pipex report", stream.pipe()).err;
  };
  const std::string warning =
      "pipex: warning: 50% of user stacks are broken, in code without frame pointers (app), so "
      "callers are missing or wrong; record with --call-graph dwarf, or build with "
      "-fno-omit-frame-pointer\n";
  BOOST_TEST(said_of({}) == warning);
  BOOST_TEST(said_of({at("parse"), 0x1234}) == warning);
  BOOST_TEST(said_of({at("main"), at("alloc"), 0x1234}).empty());
  BOOST_TEST(said_of({at("main"), 0}).empty());
  run("objcopy --redefine-sym main=start_thread app");
  BOOST_TEST(said_of({at("main"), 0x1234}).empty());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
