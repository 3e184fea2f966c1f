#include "pipeline/recorder/truncated_wait_stacks.h"

#include <future>
#include <thread>

#include "pipeline/recorder/blocked_thread.h"
#include "test/support/recorded.h"

namespace pipex::test {
// A thread that waits, and what is written for samples that have the first bytes of its stack.
class WaitingThread {
 public:
  WaitingThread() {
    std::promise<i32> started;
    thread_ = std::jthread([&started, may_end = may_end_.get_future()] {
      started.set_value(::gettid());
      may_end.wait();
    });
    tid = started.get_future().get();
    std::optional<pipeline::BlockedThread> blocked;
    while (!(blocked = pipeline::BlockedThread::inspect(tid))) ::usleep(1000);
    dump.assign(blocked->stack().begin(), blocked->stack().begin() + 32);
  }
  ~WaitingThread() { may_end_.set_value(); }

  void leaves_at(u64 time) {
    waits.note_switch(tid, time);
    waits.hold(tid, {0, time, {}, dump});
  }

  i32 tid = 0;
  Buffer dump;
  std::string written;
  pipeline::TruncatedWaitStacks waits{[this](const pipeline::TruncatedWaitStacks::Sample& sample) {
    written += fmt::format("{}{} ", sample.time, sample.dump.size() > dump.size() ? "+" : "");
  }};

 private:
  std::promise<void> may_end_;
  std::jthread thread_;
};

BOOST_FIXTURE_TEST_SUITE(truncated_wait_stacks_test, WaitingThread, *needs_root())

BOOST_AUTO_TEST_CASE(only_the_last_switch_of_a_thread_gets_its_present_stack) {
  for (const u64 time : {1, 3, 2}) leaves_at(time);
  BOOST_TEST((waits.read_stacks() && !waits.read_stacks()));
  waits.end_round();
  BOOST_TEST(written == "1 2 3+ ");
}

BOOST_AUTO_TEST_CASE(a_later_switch_counts_in_whichever_pass_it_is_drained) {
  leaves_at(1);
  waits.read_stacks();
  waits.note_switch(tid, 3);
  waits.end_round();
  leaves_at(2);
  waits.read_stacks();
  waits.end_round();
  BOOST_TEST(written == "1 2 ");
}

BOOST_AUTO_TEST_CASE(a_stack_that_has_other_bytes_is_not_taken) {
  dump.back() ^= std::byte{1};
  leaves_at(1);
  BOOST_TEST(!waits.read_stacks());
  waits.end_round();
  BOOST_TEST(written == "1 ");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
