#include "pipeline/io/worker_pool.h"

#include <sched.h>

#include <latch>
#include <thread>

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
  WorkerPool pool(2);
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

BOOST_AUTO_TEST_CASE(an_error_reaches_the_waiter) {
  WorkerPool pool(3);
  Task task(pool, [] { throw std::runtime_error("no luck"); });
  BOOST_TEST(thrown_by<std::runtime_error>([&task] { task.finish(); }) == "no luck");
}

BOOST_AUTO_TEST_CASE(a_small_memory_limit_allows_few_workers) {
  BOOST_TEST(WorkerPool(32, 32 * kMiB).size() == 4U);
  BOOST_TEST(WorkerPool(3, 32 * kMiB).size() == 3U);
  BOOST_TEST(WorkerPool(64, kGiB).size() == 64U);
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

BOOST_AUTO_TEST_CASE(a_mutex_that_stays_busy_is_waited_for) {
  std::mutex mutex;
  auto first = pipeline::lock_after_spinning(mutex);
  BOOST_TEST(first.owns_lock());
  bool was_locked = false;
  std::thread other([&] { was_locked = pipeline::lock_after_spinning(mutex).owns_lock(); });
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  first.unlock();
  other.join();
  BOOST_TEST(was_locked);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
