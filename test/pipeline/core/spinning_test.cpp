#include "pipeline/core/spinning.h"

#include <shared_mutex>

#include "test/support/checks.h"

namespace pipex::test {

BOOST_AUTO_TEST_SUITE(spinning_test)

BOOST_AUTO_TEST_CASE(it_says_whether_the_wait_is_over) {
  BOOST_TEST(pipeline::spin_briefly_until([] { return true; }));
  BOOST_TEST(!pipeline::spin_briefly_until([] { return false; }));
  // A busy machine may use up the time before the third look.
  bool has_waited = false;
  for (int tries = 0; tries < 1000 && !has_waited; ++tries)
    has_waited = pipeline::spin_briefly_until([looks = 0]() mutable { return ++looks == 3; });
  BOOST_TEST(has_waited);
}

BOOST_AUTO_TEST_CASE(a_flag_is_waited_for_beyond_the_spinning_and_again_once_cleared) {
  pipeline::WaitableFlag flag;
  for (int round = 0; round < 2; ++round) {
    bool is_ready = false;
    const std::jthread setter([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      is_ready = true;
      flag.set();
    });
    flag.wait();
    BOOST_TEST((is_ready && flag.is_set()));
    flag.clear();
  }
}

BOOST_AUTO_TEST_CASE(a_mutex_that_stays_busy_is_waited_for) {
  pipeline::SpinningMutex<std::shared_mutex> mutex;
  std::unique_lock first(mutex);
  bool is_released = false, has_writer_waited = false, has_reader_waited = false;
  std::thread writer([&] {
    const std::lock_guard lock(mutex);
    has_writer_waited = is_released;
  });
  std::thread reader([&] {
    const std::shared_lock lock(mutex);
    has_reader_waited = is_released;
  });
  std::this_thread::sleep_for(std::chrono::milliseconds(50));
  is_released = true;
  first.unlock();
  writer.join();
  reader.join();
  BOOST_TEST(has_writer_waited);
  BOOST_TEST(has_reader_waited);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
