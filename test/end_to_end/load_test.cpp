#include <fmt/core.h>
#include <boost/test/unit_test.hpp>
#include <regex>

#include "test/support/large_stream.h"

namespace pipex::test {

BOOST_FIXTURE_TEST_SUITE(load_test, Workspace)

namespace {
// Each command, in some of its forms.
const std::vector<std::vector<std::string>> kLoadedCommands{
    {"report", "report -g none -s tid,sym", "report --no-children -g folded,0", "report --tasks"},
    {"script -F +srcline", "script -G"},
    {"export --format folded", "export --format pprof", "export --format firefox",
     "export --format flamegraph", "export --format flamegraph --reverse --collapse-recursion",
     "export --format html", "report --hide 7 --short-names --peek .", "annotate"},
    {"diff", "diff --children", "diff --format flamegraph", "diff --format html"},
    {"inject -B", "inject -b", "inject --buildid-all"},
    {"filter --comms app"},
    {"buildid-list", "buildid-list --with-hits"}};

struct Loaded {
  int status;
  u64 peak;
  std::string digest, messages;
};

class Load {
 public:
  explicit Load(const Workspace& workspace) : workspace_(workspace) {}

  // The output fits the limit and is the same from a file and from a stalled pipe. It is that of a
  // large limit, unless a message says what was given up and, for functions, which limit would do.
  void check(const std::string& command) const {
    const Loaded roomy = run(command, 1024);
    const Loaded tight = run(command, 32);
    const Loaded piped = run(command, 32, "cat in |", "| (sleep 0.2; cat)");
    BOOST_TEST(roomy.status == 0, roomy.messages);
    BOOST_TEST(std::max(tight.peak, piped.peak) <= 32 * kKiB);
    BOOST_TEST(
        (piped.status == tight.status && (piped.digest == tight.digest || tight.status != 0)));
    std::smatch advice;
    if (std::regex_search(tight.messages, advice, std::regex("([0-9]+)M would do\n"))) {
      const Loaded advised = run(command, std::stoull(advice[1]));
      BOOST_TEST((advised.status == 0 && !contains(advised.messages, "would do")),
                 advised.messages);
      BOOST_TEST(advised.peak <= std::stoull(advice[1]) * kKiB);
    } else if (!contains(tight.messages, "would do")) {
      BOOST_TEST(tight.status == 0, tight.messages);
      const bool may_differ = contains(tight.messages, "[pruned]") &&
                              (!command.starts_with("diff") || contains(command, "--format"));
      BOOST_TEST((tight.digest == roomy.digest || may_differ), tight.messages);
    }
  }

 private:
  Loaded run(const std::string& command, u64 mib, const std::string& before = "",
             const std::string& after = "") const {
    const std::string input = before.empty() ? "in" : "-";
    const Outcome outcome = workspace_.shell(fmt::format(
        "set +o pipefail; {} /usr/bin/time -f '%x %M' -o peak pipex {} {} {} --memory-limit {}M {} "
        "| cksum",
        before, command, command.starts_with("diff") ? "in " + input : "-i " + input,
        command.starts_with("buildid") ? "" : "--symfs . --kallsyms kallsyms", mib, after));
    const std::string figures = workspace_.run("tail -n 1 peak");
    return {std::stoi(figures), std::stoull(figures.substr(figures.find(' '))), outcome.out,
            outcome.err};
  }

  const Workspace& workspace_;
};
}  // namespace

// scripts/load sets PIPEX_LOAD_SEED, for every form of each command.
BOOST_AUTO_TEST_CASE(a_stream_that_is_large_in_one_way_keeps_to_the_limit_and_to_one_answer) {
  const char* given_seed = std::getenv("PIPEX_LOAD_SEED");
  const auto seed = static_cast<unsigned>(given_seed != nullptr ? std::stoul(given_seed) : 1);
  std::mt19937 random(seed);
  for (const std::string& dimension : LargeStream::kDimensions) {
    write("in", LargeStream(*this, dimension, seed).stream.pipe());
    for (const auto& forms : kLoadedCommands) {
      const std::string& drawn = forms[random() % forms.size()];
      for (const std::string& command : given_seed != nullptr ? forms : std::vector{drawn}) {
        BOOST_TEST_CONTEXT(dimension << ": " << command) { Load(*this).check(command); }
      }
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
