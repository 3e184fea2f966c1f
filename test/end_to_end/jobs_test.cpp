#include <fmt/core.h>

#include "test/support/random_history.h"

namespace pipex::test {

BOOST_FIXTURE_TEST_SUITE(jobs_test, Workspace)

namespace {
// `line` has "{}" where the flags go. Returns the size of the output.
std::size_t expect_the_same_with_any_jobs(const Workspace& workspace, const std::string& line) {
  const auto output_with = [&](int jobs) {
    return workspace.run(fmt::format(
        fmt::runtime(line), fmt::format("-q --symfs . --kallsyms kallsyms --jobs {}", jobs)));
  };
  const std::string alone = output_with(1);
  for (const int jobs : {2, 8})
    BOOST_TEST((output_with(jobs) == alone), fmt::format("{} with {} jobs", line, jobs));
  return alone.size();
}
}  // namespace

BOOST_AUTO_TEST_CASE(callchains_give_the_same_bytes_from_files_pipes_and_directories) {
  const auto libraries = RandomHistory::write_files(*this);
  const RandomHistory history(libraries, 1, 12'000, RandomHistory::Stacks::callchains);
  write("plain", history.stream.pipe());
  run("pipex inject -q -z -i plain >packed");
  BOOST_TEST(expect_the_same_with_any_jobs(*this, "cat packed | pipex report -s pid,dso,sym {}") >
             300'000U);
  BOOST_TEST(expect_the_same_with_any_jobs(*this, "pipex export --format firefox -i plain {}") >
             200'000U);
  BOOST_TEST(expect_the_same_with_any_jobs(*this, "pipex export --format pprof -i packed {}") >
             20'000U);
  expect_the_same_with_any_jobs(*this, "pipex export --format html -i plain {} | tee page");
  BOOST_TEST(contains(read("page"), R"("series":[[)"));

  // Each file of a directory is a zstd stream of its own.
  run("mkdir threads");
  StreamBuilder start({.fields = formats::field::kCallchain});
  write("threads/data", start.map(libraries[0].code()).file());
  for (u64 file = 0; file < 3; ++file) {
    StreamBuilder part({.fields = formats::field::kCallchain});
    for (u64 i = 0; i < 4000; ++i)
      part.sample({.ip = libraries[0].at("a0") + i * (file + 3) % 9000, .time = 2'000'000'000 + i});
    const std::string packed = run("pipex inject -z", part.pipe());
    write(fmt::format("threads/data.{}", file),
          packed.substr(packed.find(std::string("\x51\0\0\0\0\0", 6))));
  }
  BOOST_TEST(expect_the_same_with_any_jobs(*this, "pipex script -F time,ip,sym -i threads {}") >
             400'000U);
}

BOOST_AUTO_TEST_CASE(stack_dumps_give_the_same_bytes) {
  const auto libraries = RandomHistory::write_files(*this);
  write("dumps", RandomHistory(libraries, 2, 6000, RandomHistory::Stacks::dumps).stream.pipe());
  BOOST_TEST(expect_the_same_with_any_jobs(*this, "pipex inject -B --unwind -i dumps {}") >
             400'000U);
  BOOST_TEST(expect_the_same_with_any_jobs(
                 *this, "cat dumps | pipex script --show-mmap-events --show-round-events {}") >
             1'000'000U);
  BOOST_TEST(expect_the_same_with_any_jobs(*this, "pipex export --format folded -i dumps {}") >
             20'000U);
}

BOOST_AUTO_TEST_CASE(a_profile_is_shrunk_at_the_same_moments) {
  write("kallsyms", "");
  StreamBuilder stream({.fields = formats::field::kCallchain});
  std::mt19937_64 random(1);
  for (int i = 0; i < 9000; ++i) {
    std::vector<u64> strays(20);
    for (u64& stray : strays) stray = random() >> 17;
    stream.sample({.ip = random() % 500, .period = 1 + random() % 99, .callers = strays});
  }
  write("in", stream.pipe());
  expect_the_same_with_any_jobs(
      *this, "cat in | pipex report --no-children -g folded,0 --memory-limit 36M {} | tee out");
  BOOST_TEST(contains(read("out"), "[pruned]"));
}

BOOST_AUTO_TEST_CASE(damage_in_a_compressed_stream_ends_it_at_the_same_sample) {
  write("kallsyms", "");
  StreamBuilder stream;
  std::mt19937_64 random(1);
  for (int i = 0; i < 40'000; ++i) {
    stream.sample({.ip = random()});
    if (i % 1000 == 0) stream.round();
  }
  std::string packed = run("pipex inject -z", stream.pipe());
  write("cut", packed.substr(0, packed.size() / 2));
  const char* const line = "pipex report --stats -i cut {} 2>&1 || echo exit $?";
  expect_the_same_with_any_jobs(*this, line);
  const std::string said = run(fmt::format(fmt::runtime(line), ""));
  BOOST_TEST(said.ends_with("exit 3\n"));
  const u64 samples = std::stoull(said.substr(said.find("SAMPLE events:") + 14));
  BOOST_TEST((samples > 15'000 && samples < 21'000), said);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
