#include "pipeline/recorder/proc_files.h"

#include <future>
#include <thread>

#include "test/support/checks.h"

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(proc_files_test)

BOOST_AUTO_TEST_CASE(each_thread_is_listed_once) {
  pipeline::ThreadLister lister({::getpid()});
  BOOST_TEST(lister.new_threads().contains(::getpid()));
  std::promise<i32> started;
  std::promise<void> seen;
  const std::jthread thread([&started, is_seen = seen.get_future()] {
    started.set_value(::gettid());
    is_seen.wait();
  });
  const i32 tid = started.get_future().get();
  const std::set<i32> second = lister.new_threads();
  const std::set<i32> third = lister.new_threads();
  seen.set_value();
  BOOST_TEST((second.contains(tid) && !second.contains(::getpid())));
  BOOST_TEST(third.empty());
}

BOOST_AUTO_TEST_CASE(a_process_that_has_gone_has_no_threads) {
  BOOST_TEST(pipeline::ThreadLister({1 << 30}).new_threads().empty());
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
