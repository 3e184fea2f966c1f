// It reads the logs that test/support/pipex_shim.sh.in writes, so ctest runs it after all suites.
#include <fmt/ranges.h>

#include <boost/test/unit_test.hpp>
#include <filesystem>
#include <fstream>
#include <set>

#include "cli/command.h"

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(flag_coverage, *boost::unit_test::disabled())

using cli::CommandEntry;
using cli::Flag;
using CommandLine = std::vector<std::string>;

std::set<CommandLine> logged_lines(const std::filesystem::path& folder) {
  std::set<CommandLine> lines;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    std::ifstream log(entry.path(), std::ios::binary);
    for (std::string count; std::getline(log, count, '\0');) {
      CommandLine words(std::stoul(count));
      for (auto& word : words) std::getline(log, word, '\0');
      lines.insert(std::move(words));
    }
  }
  return lines;
}

// The real parser resolves letters and abbreviations, and tells flags from values. It is given
// stand-ins for the flags, since the files that their values name are gone.
std::set<std::string> unused_flags(const CommandEntry& entry, const std::set<CommandLine>& lines) {
  const auto command = entry.make();
  std::set<std::string> unused;
  std::vector<std::string> on_this_line;
  std::vector<std::string> operands;
  cli::Flags stand_ins;
  for (const Flag& flag : command->flags.all()) {
    unused.insert(flag.name);
    stand_ins.add_value(
        flag.letter, flag.name, flag.value_name, flag.help,
        [&on_this_line, &flag](const std::string&) { on_this_line.push_back(flag.name); },
        flag.takes);
  }
  for (const Flag& flag : command->flags.operands())
    stand_ins.add_operands(flag.name, flag.help, operands);

  for (const CommandLine& words : lines) {
    if (words.empty() || words[0] != entry.name) continue;
    on_this_line.clear();
    try {
      stand_ins.parse(command->own_words({words.begin() + 1, words.end()}));
    } catch (const std::runtime_error&) {
      continue;  // The command did not run.
    }
    for (const auto& name : on_this_line) unused.erase(name);
  }
  return unused;
}

BOOST_AUTO_TEST_CASE(some_test_runs_each_flag_of_each_command) {
  const char* folder = std::getenv("PIPEX_TEST_CALLS");
  BOOST_TEST_REQUIRE((folder != nullptr));
  const auto lines = logged_lines(folder);
  for (const auto& entry : cli::all_commands()) {
    const std::set<std::string> unused = unused_flags(entry, lines);
    BOOST_TEST(unused.empty(),
               fmt::format("no test runs `pipex {} --{}`", entry.name, fmt::join(unused, " --")));
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
