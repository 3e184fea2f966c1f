#include "stages/sample_printer.h"

#include <fmt/core.h>
#include <unistd.h>

#include "pipeline/symbols/location.h"
#include "test/support/stage_test.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(sample_printer_test, StageTest)

BOOST_AUTO_TEST_CASE(a_part_ends_before_the_sample_whose_names_would_overfill_it) {
  constexpr pipeline::Location kLongName{.function = &pipeline::kUnknownFunction,
                                         .name_bytes = 60'000};
  pipeline::SampleBatch batch(budget);
  batch.frames = {{.location = &pipeline::kUnmapped}, {.location = &kLongName}};
  batch.caller_frames = {1, 1};
  batch.callers = {{}, {0, 2}};
  // They have 1, 3 and 1 of those names, of which a part has room for 4.
  batch.stacks = {{.leaf = 1}, {.leaf = 1, .callers = 1}, {.branches = {0, 2}}};
  for (const u32 stack : {0U, 1U, 2U, 2U, 1U, 0U, 0U}) batch.samples.emplace_back().stack = stack;
  batch.text_parts = {{5, 5}};

  pipeline::Output output(STDOUT_FILENO, "unused", budget);
  stages::SamplePrinter({recording, services}, {.make_format = [] { return nullptr; }}, output)
      .prepare(batch);
  std::string ranges;
  for (const auto [first, count] : batch.text_parts) ranges += fmt::format("{}+{} ", first, count);
  BOOST_TEST(ranges == "0+2 2+2 4+2 6+1 ");
}

BOOST_AUTO_TEST_CASE(a_text_of_many_parts_and_batches_is_whole_and_in_order) {
  StreamBuilder stream;
  std::string wanted;
  for (u64 period = 1; period <= 40'000; ++period) {
    stream.sample({.period = period});
    wanted += fmt::format("{:10} \n", period);
  }
  for (const std::string jobs : {"1", "3"})
    BOOST_TEST((run("pipex script -F period --jobs " + jobs, stream.pipe()) == wanted), jobs);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
