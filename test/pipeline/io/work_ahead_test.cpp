#include "pipeline/io/work_ahead.h"

#include <atomic>
#include <latch>

#include "test/support/checks.h"

namespace pipex::test {

BOOST_AUTO_TEST_SUITE(work_ahead_test)

BOOST_AUTO_TEST_CASE(items_come_in_order_and_an_error_in_its_turn) {
  for (const unsigned jobs : {1U, 2U, 8U}) {
    pipeline::WorkerPool pool(jobs);
    int next = 0;
    pipeline::WorkAhead<int> numbers(&pool, 4, [&next]() -> std::optional<int> {
      if (next == 2000) throw std::runtime_error("the end");
      return next++;
    });
    int taken = 0;
    const auto take_all = [&] {
      while (numbers.take() == taken) ++taken;
    };
    BOOST_TEST(thrown_by<std::runtime_error>(take_all) == "the end");
    BOOST_TEST(taken == 2000);
  }
}

BOOST_AUTO_TEST_CASE(a_worker_makes_only_so_many_before_they_are_asked_for) {
  pipeline::WorkerPool pool(2);
  std::atomic<int> made = 0;
  pipeline::WorkAhead<int> numbers(&pool, 3, [&made] { return std::optional(made++); });
  numbers.wake();
  // The one worker gets to this when it has stopped making.
  std::latch idle(1);
  const pipeline::Task after(pool, [&idle] { idle.count_down(); });
  idle.wait();
  BOOST_TEST(made == 3);
  BOOST_TEST(numbers.take().value_or(-1) == 0);
}

BOOST_AUTO_TEST_CASE(having_nothing_for_now_is_not_the_end) {
  std::optional<int> stock;
  pipeline::WorkAhead<int> numbers(nullptr, 0, [&stock] { return stock; });
  BOOST_TEST(!numbers.take());
  stock = 5;
  BOOST_TEST(numbers.take().value_or(-1) == 5);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
