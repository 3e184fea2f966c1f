#include "pipeline/io/ordered_text.h"

#include "pipeline/io/target.h"
#include "test/support/checks.h"
#include "test/support/workspace.h"

namespace pipex::test {

BOOST_FIXTURE_TEST_SUITE(ordered_text_test, Workspace)

BOOST_AUTO_TEST_CASE(parts_are_written_in_their_order_with_any_number_of_jobs) {
  pipeline::MemoryBudget budget(kGiB);
  for (const unsigned jobs : {1U, 2U, 8U}) {
    pipeline::WorkerPool pool(jobs);
    pipeline::Target target("out", budget);
    const auto letter = [](std::size_t part, pipeline::TextSink& text) {
      text.write(std::string(1, static_cast<char>('a' + part)));
    };
    for (const std::size_t count : {0, 1, 26})
      pipeline::OrderedText(pool, budget, target.output()).write(count, letter);
    target.commit();
    BOOST_TEST(read("out") == "aabcdefghijklmnopqrstuvwxyz");
  }
}

BOOST_AUTO_TEST_CASE(a_part_that_fails_stops_the_writing) {
  pipeline::MemoryBudget budget(kGiB);
  pipeline::WorkerPool pool(4);
  pipeline::Target target("out", budget);
  const auto format = [](std::size_t part, pipeline::TextSink& text) {
    if (part == 3) throw std::runtime_error("part 3");
    text.write("x");
  };
  BOOST_TEST(thrown_by<std::runtime_error>([&] {
               pipeline::OrderedText(pool, budget, target.output()).write(99, format);
             }) == "part 3");
  BOOST_TEST(target.output().drain() == 3U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
