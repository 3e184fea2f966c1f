#include "pipeline/io/interrupts.h"

#include <sys/wait.h>

#include <csignal>
#include <future>
#include <thread>

#include "test/support/workspace.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(interrupts_test, Workspace)

using pipeline::Interrupts;
using namespace std::chrono_literals;

namespace {
// The exit status of a child process that runs `act` and then waits to be ended.
int status_after(const std::function<void(Interrupts&)>& act,
                 std::chrono::milliseconds grace = 1h) {
  const pid_t child = ::fork();
  if (child == 0) {
    std::signal(SIGALRM, SIG_DFL);
    ::alarm(60);
    Interrupts interrupts(grace);
    act(interrupts);
    for (;;) ::pause();
  }
  int status = 0;
  ::waitpid(child, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}
}  // namespace

BOOST_AUTO_TEST_CASE(with_no_live_input_a_signal_exits_at_once_and_removes_the_temporary_file) {
  write("temporary", "half");
  BOOST_TEST(status_after([](Interrupts& interrupts) {
               interrupts.set_temporary_file("temporary");
               std::raise(SIGTERM);
             }) == 143);
  BOOST_TEST(run("ls").empty());
}

BOOST_AUTO_TEST_CASE(only_the_second_signal_stops_a_live_input) {
  std::promise<void> stopped;
  Interrupts interrupts(1h);
  interrupts.set_live_input([&stopped] { stopped.set_value(); });
  BOOST_TEST(interrupts.stopping_signal() == 0);
  std::raise(SIGINT);
  std::raise(SIGINT);  // An echo, which does not count.
  std::raise(SIGTERM);
  BOOST_REQUIRE(stopped.get_future().wait_for(60s) == std::future_status::ready);
  BOOST_TEST(interrupts.stopping_signal() == SIGTERM);
}

BOOST_AUTO_TEST_CASE(the_grace_period_stops_the_input_and_then_the_process) {
  BOOST_TEST(status_after(
                 [](Interrupts& interrupts) {
                   interrupts.set_live_input([] { write("stopped", "yes"); });
                   std::raise(SIGINT);
                 },
                 1ms) == 130);
  BOOST_TEST(read("stopped") == "yes");
}

BOOST_AUTO_TEST_CASE(once_the_input_has_ended_only_another_signal_exits) {
  BOOST_TEST(status_after(
                 [](Interrupts& interrupts) {
                   interrupts.set_live_input({});
                   std::raise(SIGINT);
                   std::this_thread::sleep_for(30ms);
                   std::raise(SIGTERM);
                 },
                 1ms) == 143);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
