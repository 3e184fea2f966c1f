#include <fmt/core.h>
#include <random>

#include "test/support/example.h"

namespace pipex::test {

// Far more call paths than a limit of 32 MiB holds, in two threads.
class ManyPaths : public Example {
 public:
  ManyPaths() {
    constexpr std::array kCallers{"main", "parse", "draw", "alloc", "release"};
    StreamBuilder stream = started();
    std::mt19937 random(1);
    for (int count = 0; count < 6'000; ++count) {
      StreamBuilder::SampleFields sample{.tid = 7 + count % 2, .ip = at("main")};
      for (int depth = 0; depth < 40; ++depth)
        sample.callers.push_back(at(kCallers.at(random() % 5)));
      stream.sample(sample);
      if (count % 500 == 0) stream.round();
    }
    write("in", stream.pipe());
  }

  // Of the folded stacks that a command prints, whatever their order and however they are split.
  std::string checksum_of(const std::string& command) const {
    return run(
        command +
        R"( | awk '{ sum[$1] += $2 } END { for (s in sum) print s, sum[s] }' | sort | md5sum)");
  }

  static constexpr const char* kSmall = " --memory-limit 32M";
};

BOOST_FIXTURE_TEST_SUITE(exact_exports_test, ManyPaths)

BOOST_AUTO_TEST_CASE(folded_and_pprof_files_hold_every_path_at_any_limit) {
  BOOST_TEST(contains(shell(std::string("pipex export in -o a.svg") + kSmall).err, "[pruned]"));
  const std::string whole = checksum_of("pipex export in --format folded | tee whole");
  for (const char* command :
       {"pipex export in --format folded{}", "pipex export whole --format folded{}",
        "pipex export in --format pprof{} | pipex export --format folded",
        "pipex export in --every 100s -o w%n.folded{}; cat w000000.folded"})
    BOOST_TEST(checksum_of(fmt::format(fmt::runtime(command), kSmall)) == whole, command);
  BOOST_TEST(checksum_of(std::string("pipex export in whole --format folded") + kSmall) ==
             checksum_of("cat whole whole"));
}

BOOST_AUTO_TEST_CASE(a_firefox_profile_has_each_samples_stack_at_any_limit) {
  write("samples.js", R"(for (const t of JSON.parse(require('fs').readFileSync(0)).threads) {
  const names = (row) => row === null ? '' : names(t.stackTable.data[row][0]) +
      t.stringTable[t.frameTable.data[t.stackTable.data[row][1]][0]];
  console.log(t.samples.data.map(([row, time]) => [t.tid, time, names(row)]).join('\n'));
})");
  const std::string line = "pipex export in --format firefox{} | node samples.js | md5sum";
  BOOST_TEST(run(fmt::format(fmt::runtime(line), kSmall)) ==
             run(fmt::format(fmt::runtime(line), "")));
}

BOOST_AUTO_TEST_CASE(a_pruned_picture_knows_the_weight_of_the_callers_that_it_dropped) {
  run(std::string("pipex export in -o a.svg") + kSmall);
  BOOST_TEST(
      contains(run(R"(xmllint --huge --xpath 'string(//*[@id="dropped"])' a.svg)"), " parse\n"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
