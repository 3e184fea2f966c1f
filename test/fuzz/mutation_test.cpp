#include <fmt/core.h>

#include <boost/test/unit_test.hpp>
#include <optional>
#include <random>
#include <set>

#include "test/fuzz/targets.h"
#include "test/support/stream_builder.h"

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(mutation_test)

using Kind = FuzzOutcome::Kind;

namespace {
// The first offset in the message; a later one is into inflated data.
std::optional<u64> offset_in(const FuzzOutcome& outcome) {
  const auto at = outcome.problem.find("byte ");
  if (at == std::string::npos) return std::nullopt;
  return std::stoull(outcome.problem.substr(at + 5));
}

std::string summary(const FuzzOutcome& outcome) {
  if (outcome.kind == Kind::read) return fmt::format("read {}", outcome.items);
  if (outcome.kind == Kind::refused) return "refused: " + outcome.problem;
  return fmt::format("damaged at {} after {}", offset_in(outcome).value(), outcome.items);
}

std::string mutated(std::string input, int trial, std::mt19937& random) {
  for (int change = 0; change <= trial % 3; ++change) {
    const auto value = static_cast<char>(random() % 2 == 0 ? random() : 0xff);
    input[random() % input.size()] = value;
  }
  if (trial % 5 == 4) input.resize(random() % input.size());
  return input;
}

constexpr u64 kSampleSize = 48;

std::string summary_of_cut(const std::string& recording, u64 size) {
  return summary(kFuzzTargets[0].run(formats::as_bytes(recording).first(size)));
}
}  // namespace

BOOST_AUTO_TEST_CASE(every_seed_is_read_whole) {
  // The last header seed is a file that was never finished, which shows at its end.
  const std::array<std::string, 9> wanted{
      "read 2, read 2, read 2",
      fmt::format("read 2, read 2, damaged at {} after 2", kFuzzTargets[1].seeds().back().size()),
      "read 1, read 2, read 1, read 1, read 1",
      "read 2",
      "read 3, read 2",
      "read 2, read 2, read 2",
      "read 1, read 1, read 1",
      "read 1, read 1, read 1",
      "read 2, read 2, read 2, read 1, read 2, read 2"};
  for (std::size_t i = 0; i < kFuzzTargets.size(); ++i) {
    std::string found;
    for (const std::string& seed : kFuzzTargets[i].seeds())
      found += (found.empty() ? "" : ", ") + summary(kFuzzTargets[i].run(formats::as_bytes(seed)));
    BOOST_TEST(found == wanted[i]);
  }
}

BOOST_AUTO_TEST_CASE(a_cut_recording_gives_exactly_the_samples_before_the_cut) {
  for (const bool foreign : {false, true}) {
    StreamBuilder stream({.foreign = foreign});
    stream.sample({}).sample({}).sample({});
    const std::string pipe = stream.pipe();
    const std::string file = stream.file();
    for (const u64 samples : {0, 1, 2}) {
      const u64 in_pipe = pipe.size() - (3 - samples) * kSampleSize;
      const u64 in_file = file.size() - (3 - samples) * kSampleSize;
      // Between two records, only a file can tell that it was cut.
      BOOST_TEST(summary_of_cut(pipe, in_pipe) == fmt::format("read {}", samples));
      BOOST_TEST(summary_of_cut(file, in_file) ==
                 fmt::format("damaged at {} after {}", in_file, samples));
      for (const u64 extra : {1, 7, 8, 9, 47}) {
        BOOST_TEST(summary_of_cut(pipe, in_pipe + extra) ==
                   fmt::format("damaged at {} after {}", in_pipe, samples));
        BOOST_TEST(summary_of_cut(file, in_file + extra) ==
                   fmt::format("damaged at {} after {}", in_file, samples));
      }
    }
  }
}

// An exception that a target does not allow for escapes from it, and fails the test.
BOOST_AUTO_TEST_CASE(a_mutation_has_one_outcome_and_damage_lies_within_the_input) {
  std::mt19937 random(1);
  for (std::size_t i = 0; i < kFuzzTargets.size(); ++i) {
    const FuzzTarget& target = kFuzzTargets[i];
    std::set<Kind> kinds;
    std::set<u64> digests;
    for (const std::string& seed : target.seeds()) {
      for (int trial = 0; trial < 100; ++trial) {
        const std::string input = mutated(seed, trial, random);
        const FuzzOutcome outcome = target.run(formats::as_bytes(input));
        BOOST_TEST_CONTEXT("target " << i << ", trial " << trial << ": " << outcome.problem) {
          if (outcome.kind == Kind::damaged)
            BOOST_TEST(offset_in(outcome).value_or(~u64{0}) <= input.size());
          if (trial % 3 == 0) BOOST_TEST((target.run(formats::as_bytes(input)) == outcome));
        }
        kinds.insert(outcome.kind);
        digests.insert(outcome.digest);
      }
    }
    // Otherwise the mutations would stop at the first check, or reach none.
    BOOST_TEST(kinds.contains(Kind::read), fmt::format("target {}", i));
    BOOST_TEST(kinds.size() > 1U, fmt::format("target {}", i));
    BOOST_TEST(digests.size() > 5U, fmt::format("target {}", i));
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
