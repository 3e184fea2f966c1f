#include "pipeline/symbols/preload.h"

#include <latch>
#include <thread>

#include "test/support/checks.h"

namespace pipex::test {

BOOST_AUTO_TEST_SUITE(preload_test)

BOOST_AUTO_TEST_CASE(a_table_is_charged_until_it_is_taken_once) {
  pipeline::MemoryBudget budget(kGiB);
  pipeline::WorkerPool workers(2);
  const auto under_way = std::make_shared<int>();
  pipeline::Preload<int> preload(workers, budget, 500, under_way,
                                 [](const std::stop_token&) { return 7; });
  BOOST_TEST(budget.used(pipeline::Owner::dsos) == 500U);
  BOOST_TEST(preload.take().value_or(0) == 7);
  BOOST_TEST(!preload.take());
  BOOST_TEST(budget.used(pipeline::Owner::dsos) == 0U);
  BOOST_TEST(under_way.use_count() == 1);
}

BOOST_AUTO_TEST_CASE(a_read_that_fails_gives_nothing) {
  pipeline::MemoryBudget budget(kGiB);
  pipeline::WorkerPool workers(2);
  pipeline::Preload<int> preload(workers, budget, 0, nullptr, [](const std::stop_token&) -> int {
    throw formats::UnusableFile("cut short");
  });
  BOOST_TEST(!preload.take());
}

BOOST_AUTO_TEST_CASE(dropping_it_stops_a_read_that_has_begun) {
  pipeline::MemoryBudget budget(kGiB);
  pipeline::WorkerPool workers(2);
  std::latch begun(1);
  bool has_stopped = false;
  {
    const pipeline::Preload<int> preload(workers, budget, 0, nullptr,
                                         [&](const std::stop_token& stop) {
                                           begun.count_down();
                                           while (!stop.stop_requested()) std::this_thread::yield();
                                           has_stopped = true;
                                           return 0;
                                         });
    begun.wait();
  }
  BOOST_TEST(has_stopped);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
