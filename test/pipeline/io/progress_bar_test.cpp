#include "pipeline/io/progress_bar.h"

#include <thread>

#include "test/support/process_state.h"
#include "test/support/workspace.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(progress_bar_test, Workspace)

using pipeline::ProgressBar;

// A sleep is never short, so a slow machine changes nothing here.
BOOST_AUTO_TEST_CASE(a_bar_appears_after_a_while_if_enabled_and_is_wiped) {
  {
    const Redirection redirection(STDERR_FILENO, formats::UniqueFd(::creat("drawn", 0600)).get());
    ProgressBar disabled(false, 100);
    ProgressBar empty(true, 0);
    const ProgressBar never_advanced(true, 100);
    ProgressBar partial(true, 50 * kMiB);
    ProgressBar overrun(true, kMiB);
    std::this_thread::sleep_for(std::chrono::milliseconds(260));
    for (ProgressBar* bar : {&disabled, &empty, &partial, &overrun}) bar->advance(20 * kMiB);
  }
  BOOST_TEST(read("drawn") ==
             "[##########               ]  40% of 50 MiB\r"
             "[#########################] 100% of 1 MiB\r"
             "\r\x1b[K\r\x1b[K");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
