#include <fmt/core.h>
#include "cli/command.h"
#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(help_test, Example)

BOOST_AUTO_TEST_CASE(every_help_fits_its_width) {
  for (const int width : {60, 80}) {
    std::string line = fmt::format("export COLUMNS={}; {{ pipex --help", width);
    for (const auto& entry : cli::all_commands())
      line += fmt::format("; pipex {} --help", entry.name);
    BOOST_TEST(run(fmt::format("{}; }} | awk 'length > {}'", line, width)) == "");
  }
}

BOOST_AUTO_TEST_CASE(flags_stand_under_their_purposes) {
  BOOST_TEST(run("pipex report --help | sed -n '/^Waits and/,/^$/s/^  \\(--[a-z-]*\\).*/\\1/p'") ==
             "--off-cpu\n--wall\n--latency\n");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
