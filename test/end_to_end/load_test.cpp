#include <fmt/core.h>
#include <boost/test/unit_test.hpp>
#include <filesystem>
#include <regex>

#include "test/support/example.h"
#include "test/support/large_stream.h"

namespace pipex::test {

BOOST_FIXTURE_TEST_SUITE(load_test, Workspace)

namespace {
// Each command, in some of its forms.
const std::vector<std::string> kLoadedForms{
    "report",
    "report -g none -s tid,sym",
    "report --no-children -g folded,0",
    "report --tasks",
    "script -F +srcline",
    "script -G",
    "export --format folded",
    "export --format pprof",
    "export --format firefox",
    "export --format flamegraph",
    "export --format flamegraph --reverse --collapse-recursion",
    "export --format html",
    "report --hide 7 --short-names --peek .",
    "annotate",
    "diff",
    "diff --children",
    "diff --format flamegraph",
    "diff --format html",
    "inject -B",
    "inject -b",
    "inject --buildid-all",
    "filter --comms app",
    "buildid-list",
    "buildid-list --with-hits"};

// Deals the forms out to the dimensions, so that each form meets at least one.
class ShortDraw {
 public:
  ShortDraw() { std::ranges::shuffle(forms_, std::mt19937(1)); }

  std::vector<std::string> next() {
    std::vector<std::string> hand(3);
    for (std::string& form : hand) form = forms_[dealt_++ % forms_.size()];
    return hand;
  }

 private:
  std::vector<std::string> forms_ = kLoadedForms;
  std::size_t dealt_ = 0;
};

struct Loaded {
  int status;
  u64 peak;
  std::string digest, messages;
};

class Load {
 public:
  Load(const Workspace& workspace, const LargeStream& input)
      : workspace_(workspace), input_(input) {}

  // The output fits the limit and is the same from a file and from a stalled pipe. It is that of a
  // large limit, unless a message says what was given up and, for functions, which limit to use.
  void check(const std::string& command) const {
    const Loaded roomy = run(command, 1024);
    const Loaded tight = run(command, 32, "", "| tee out");
    if (tight.status == 0) check_total(command);
    const Loaded piped = run(command, 32, "cat in |", "| (sleep 0.2; cat)");
    BOOST_TEST(roomy.status == 0, roomy.messages);
    BOOST_TEST(std::max(tight.peak, piped.peak) <= 32 * kKiB);
    BOOST_TEST(
        (piped.status == tight.status && (piped.digest == tight.digest || tight.status != 0)));
    std::smatch advice;
    if (std::regex_search(tight.messages, advice, std::regex("raise it to ([0-9]+)M\n"))) {
      const Loaded advised = run(command, std::stoull(advice[1]));
      BOOST_TEST((advised.status == 0 && !contains(advised.messages, "raise it to")),
                 advised.messages);
      BOOST_TEST(advised.peak <= std::stoull(advice[1]) * kKiB);
    } else if (!contains(tight.messages, "raise it to")) {
      BOOST_TEST(tight.status == 0, tight.messages);
      const bool may_differ = contains(tight.messages, "[pruned]") &&
                              (!command.starts_with("diff") || contains(command, "--format"));
      BOOST_TEST((tight.digest == roomy.digest || may_differ), tight.messages);
    }
  }

 private:
  // Whatever the limit, the output accounts for every sample.
  void check_total(const std::string& command) const {
    const auto sum = [this](const std::string& lines) {
      return std::stoull(
          workspace_.run(lines + R"( | awk '{ n += $NF } END { printf "%.0f", n }')"));
    };
    if (command.starts_with("report") && !contains(command, "--tasks") &&
        !contains(command, "--peek")) {
      BOOST_TEST(sum("grep '^# Event count' out") == input_.period);
    } else if (command.starts_with("script")) {
      BOOST_TEST(sum("grep -cE '^ *[^ ]+ +[0-9]+ .*[0-9]\\.[0-9]{6}:' out") == input_.samples);
    } else if (command.starts_with("inject")) {
      BOOST_TEST(sum("pipex script -q -F period -i out") == input_.period);
    } else if ((command.ends_with("t folded") || command.ends_with("pprof")) &&
               !input_.has_many_events) {
      BOOST_TEST(sum("pipex export -q --format folded -i out") == input_.period);
    }
  }

  // A tight limit makes these formats repeat stacks.
  static std::string summed(const std::string& command) {
    const std::string sum =
        R"(| awk '{ w = $NF; sum[substr($0, 1, length($0) - length(w))] += w } END { for (s in sum) printf "%s%.0f\n", s, sum[s] }' | sort)";
    return command.ends_with("t folded") ? sum
           : command.ends_with("pprof")  ? "| pipex export -q --format folded " + sum
                                         : "";
  }

  Loaded run(const std::string& command, u64 mib, const std::string& before = "",
             const std::string& after = "") const {
    const std::string input = before.empty() ? "in" : "-";
    const Outcome outcome = workspace_.shell(fmt::format(
        "set +o pipefail; {} /usr/bin/time -f '%x %M' -o peak pipex {} {} {} --memory-limit {}M {} "
        "{} | cksum",
        before, command, command.starts_with("diff") ? "in " + input : "-i " + input,
        command.starts_with("buildid") ? "" : "--symfs . --kallsyms kallsyms", mib, after,
        summed(command)));
    const std::string figures = workspace_.run("tail -n 1 peak");
    return {std::stoi(figures), std::stoull(figures.substr(figures.find(' '))), outcome.out,
            outcome.err};
  }

  const Workspace& workspace_;
  const LargeStream& input_;
};
}  // namespace

// scripts/load sets PIPEX_LOAD_SEED, for every form on every dimension.
BOOST_AUTO_TEST_CASE(a_stream_that_is_large_in_one_way_keeps_to_the_limit_and_to_one_answer) {
  const char* given_seed = std::getenv("PIPEX_LOAD_SEED");
  const auto seed = static_cast<unsigned>(given_seed != nullptr ? std::stoul(given_seed) : 1);
  ShortDraw short_draw;
  for (const std::string& dimension : LargeStream::kDimensions) {
    const LargeStream input(*this, dimension, seed);
    write("in", input.stream.pipe());
    for (const std::string& command : given_seed != nullptr ? kLoadedForms : short_draw.next()) {
      BOOST_TEST_CONTEXT(dimension << ": " << command) { Load(*this, input).check(command); }
    }
  }
}

BOOST_FIXTURE_TEST_CASE(a_folded_file_needs_room_for_its_functions_alone, Example) {
  run(R"(seq 200000 | awk '{ print "a" $1 % 97 ";b" $1 % 89 ";c" $1 % 83 ";d" $1 % 7, 1 }' >paths; seq 60000 | sed 's/.*/f& 1/' >names)");
  BOOST_TEST(run("pipex diff paths paths --children --fail-above 0 --memory-limit 32M") ==
             run("pipex diff paths paths --children --fail-above 0"));
  BOOST_TEST(contains(shell("pipex diff paths paths -o a.svg --memory-limit 32M").err,
                      "some call paths end in [pruned]"));
  const std::string refused = refusal("pipex diff names names --fail-above 0 --memory-limit 32M");
  BOOST_TEST(contains(refused, "the functions to compare do not fit a --memory-limit of 32 MiB; "));
  run(fmt::format("pipex diff names names --fail-above 0 --memory-limit {}M",
                  std::stoi(refused.substr(refused.rfind(' ') + 1))));
}

BOOST_AUTO_TEST_CASE(names_from_many_libraries_in_one_batch_fit_the_limit) {
  constexpr u64 kLibraries = 128, kFunctions = 6000, kStep = 300, kEarlySamples = 10'000;
  std::string source = "first:\n";
  for (u64 i = 0; i < kFunctions; ++i)
    source += fmt::format(".globl f{0:030}; f{0:030}: .fill 16\n", i);
  Binary copy = compile("a.so", source, "gcc -x assembler -shared -nostdlib");
  StreamBuilder stream;
  for (u64 number = 1; number <= kLibraries; ++number) {
    copy.path = fmt::format("/{}.so", number);
    std::filesystem::create_hard_link("a.so", '.' + copy.path);
    stream.map(copy.code(7, number << 32));
  }
  // All tables are loaded by the time that the last batch needs most of their pages.
  for (u64 i = 0; i < kEarlySamples; ++i)
    stream.sample({.ip = copy.at("first", (1 + i % kLibraries) << 32)});
  for (u64 number = 1; number <= kLibraries; ++number) {
    for (u64 i = 0; i < kFunctions; i += kStep)
      stream.sample({.ip = copy.at("first", number << 32) + 16 * i});
  }
  write("in", stream.pipe());
  const std::string named =
      run("/usr/bin/time -f %M -o peak pipex script -i in --symfs . --memory-limit 32M | grep -c ' "
          "f0'");
  BOOST_TEST(std::stoull(named) == kEarlySamples + kLibraries * kFunctions / kStep);
  BOOST_TEST(std::stoull(read("peak")) <= 32 * kKiB);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
