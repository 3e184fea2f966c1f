#include "pipeline/symbols/problems.h"

#include <boost/test/unit_test.hpp>

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(problems_test)

namespace {
std::string warning_of(const pipeline::Problems& problems) {
  std::string said;
  pipeline::Messages messages([&said](const std::string& line) { said += line; });
  problems.warn(messages, "symbols");
  return said;
}
}  // namespace

BOOST_AUTO_TEST_CASE(files_are_grouped_by_their_first_reason) {
  pipeline::Problems problems;
  problems.note("/lib/a.so", "");
  BOOST_TEST(warning_of(problems).empty());
  problems.note("/lib/c.so", "not found");
  problems.note("/lib/b.so", "deleted");
  problems.note("/lib/a.so", "not found");
  problems.note("/lib/a.so", "deleted");
  BOOST_TEST(warning_of(problems) ==
             "pipex: warning: symbols are missing for b.so (deleted); a.so, c.so (not found)");
}

BOOST_AUTO_TEST_CASE(a_long_list_is_cut_to_four_names) {
  pipeline::Problems problems;
  for (const char* name : {"a", "b", "c", "d"}) problems.note(name, "gone");
  BOOST_TEST(warning_of(problems).ends_with(" for a, b, c, d (gone)"));
  problems.note("e", "gone");
  BOOST_TEST(warning_of(problems).ends_with(" for a, b, c, d and 1 more (gone)"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
