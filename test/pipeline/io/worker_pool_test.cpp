#include "pipeline/io/worker_pool.h"

#include <sched.h>

#include <future>
#include <latch>
#include <thread>

#include "pipeline/io/in_order.h"
#include "pipeline/recorder/proc_files.h"
#include "test/support/checks.h"

namespace pipex::test {

BOOST_AUTO_TEST_SUITE(worker_pool_test)

using pipeline::Task;
using pipeline::WorkerPool;

BOOST_AUTO_TEST_CASE(with_one_job_the_waiter_does_the_work) {
  WorkerPool pool(1);
  std::optional<std::thread::id> worker;
  Task task(pool, [&worker] { worker = std::this_thread::get_id(); });
  BOOST_TEST(!task.is_done());
  task.finish();
  BOOST_TEST((worker == std::this_thread::get_id()));
}

BOOST_AUTO_TEST_CASE(a_busy_pool_holds_no_waiter_up_and_a_dropped_task_never_runs) {
  WorkerPool pool(3);
  std::latch begun(2);
  std::latch released(1);
  const auto block = [&] {
    begun.count_down();
    released.wait();
  };
  Task blocker(pool, block);
  const Task other_blocker(pool, block);
  begun.wait();
  std::string ran;
  {
    const Task dropped(pool, [&ran] { ran += "dropped"; });
  }
  Task(pool, [&ran] { ran += "waited"; }).finish();
  released.count_down();
  blocker.finish();
  BOOST_TEST(ran == "waited");
}

// With two jobs, of which the worker is held up until the test ends.
struct BusyPool {
  BusyPool() { begun.wait(); }
  ~BusyPool() { released.count_down(); }

  WorkerPool pool{2};
  std::latch begun{1}, released{1};
  Task blocker{pool, [this] {
                 begun.count_down();
                 released.wait();
               }};
};

BOOST_AUTO_TEST_CASE(the_caller_counts_as_a_job) {
  BOOST_TEST(!WorkerPool(1).has_idle_worker());
  BOOST_TEST(WorkerPool(2).has_idle_worker());
  BusyPool busy;
  BOOST_TEST(!busy.pool.has_idle_worker());
  const Task next(busy.pool, [] {});
  std::this_thread::sleep_for(std::chrono::milliseconds(50));  // For a second worker to take it.
  BOOST_TEST(!next.is_done());
}

BOOST_FIXTURE_TEST_CASE(a_waiter_does_the_tasks_that_no_worker_is_free_for, BusyPool) {
  std::string ran;
  const Task first(pool, [&ran] { ran += '1'; });
  const Task second(pool, [&ran] { ran += '2'; });
  const Task third(pool, [&ran] { ran += '3'; });
  pool.help_until([&ran] { return ran.size() == 2; });
  BOOST_TEST(ran == "12");
  pool.help_until([] { return false; });
  BOOST_TEST(ran == "123");
}

BOOST_AUTO_TEST_CASE(a_waiter_makes_later_parts_while_the_only_worker_makes_the_next) {
  WorkerPool pool(2);
  std::latch second_has_begun(1);
  std::promise<void> third;
  const std::future<void> third_is_made = third.get_future();
  const std::thread::id waiter = std::this_thread::get_id();
  bool was_stuck = false;
  std::string taken;
  const auto make = [&](std::size_t part, std::size_t) {
    if (part == 2) third.set_value();
    if (part != 1) return;
    second_has_begun.count_down();
    if (std::this_thread::get_id() == waiter) return;  // It has helped with this one already.
    was_stuck = third_is_made.wait_for(std::chrono::seconds(10)) != std::future_status::ready;
  };
  pipeline::run_in_order(pool, 3, 2, make, [&](std::size_t part, std::size_t) {
    second_has_begun.wait();
    taken += std::to_string(part);
  });
  BOOST_TEST(!was_stuck);
  BOOST_TEST(taken == "012");
}

BOOST_AUTO_TEST_CASE(a_worker_that_gets_no_task_goes_to_sleep_and_wakes_for_the_next) {
  WorkerPool pool(2);
  const auto run_on_worker = [&pool] {
    std::promise<pid_t> tid;
    const Task task(pool, [&tid] { tid.set_value(::gettid()); });
    return tid.get_future().get();
  };
  const pid_t worker = run_on_worker();
  bool is_asleep = false;
  for (int tries = 0; tries < 1000 && !is_asleep; ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    is_asleep = pool.has_idle_worker() && pipeline::status_of(worker).value().is_blocked;
  }
  BOOST_TEST(is_asleep);
  BOOST_TEST(run_on_worker() == worker);
}

BOOST_AUTO_TEST_CASE(an_error_reaches_the_waiter) {
  WorkerPool pool(3);
  Task task(pool, [] { throw std::runtime_error("no luck"); });
  BOOST_TEST(thrown_by<std::runtime_error>([&task] { task.finish(); }) == "no luck");
}

BOOST_AUTO_TEST_CASE(one_job_needs_one_part_under_way) {
  BOOST_TEST(pipeline::WorkerPool(1).parts_at_once() == 1U);
  BOOST_TEST(pipeline::WorkerPool(3).parts_at_once() == 7U);
  BOOST_TEST(pipeline::WorkerPool(3).parts_at_once(4) == 13U);
}

BOOST_AUTO_TEST_CASE(a_small_memory_limit_allows_few_workers) {
  BOOST_TEST(WorkerPool(32, 32 * kMiB).jobs() == 4U);
  BOOST_TEST(WorkerPool(3, 32 * kMiB).jobs() == 3U);
  BOOST_TEST(WorkerPool(64, kGiB).jobs() == 64U);
}

BOOST_AUTO_TEST_CASE(the_default_is_the_cpus_that_the_thread_may_use) {
  unsigned jobs = 0;
  std::thread([&jobs] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(::sched_getcpu(), &one);
    if (::sched_setaffinity(0, sizeof(one), &one) == 0) jobs = WorkerPool::default_jobs();
  }).join();
  BOOST_TEST(jobs == 1U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
