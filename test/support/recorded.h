#pragma once
#include <fmt/core.h>
#include <unistd.h>

#include "pipeline/recorder/open_event.h"
#include "test/support/example.h"
#include "test/support/this_host.h"

namespace pipex::test {

inline boost::unit_test::precondition needs_root() {
  return needs("root, with the right to record the whole machine", [] {
    return ::geteuid() == 0 && pipeline::may_sample_kernel(true) &&
           pipeline::measure_perf_clock_lead().has_value();
  });
}

inline boost::unit_test::precondition needs_usual_paranoia() {
  return needs("kernel.perf_event_paranoid=2",
               [] { return pipeline::perf_setting("paranoid") == 2; });
}

// For tests that record real programs, with no perf to be found.
class Recorded : public Example {
 public:
  static constexpr const char* kRecord = "PIPEX_PERF=none pipex record -N ";
  // Defines `nobody`, which is pipex for a user with no rights. It runs through `$wrapper`, if set.
  static constexpr const char* kAsNobody =
      "chmod 777 .; cp " PIPEX_BINARY_DIR
      "/pipex own; own=$PWD/own; "
      "[ $UID != 0 ] || demote='setpriv --reuid 65534 --regid 65534 --clear-groups'; "
      "nobody() { $demote $wrapper \"$own\" \"$@\"; }; ";

  // A C program, which may call `spin(milliseconds)` to use the CPU for so long.
  void program(const std::string& name, const std::string& source,
               const std::string& flags = "") const {
    write(name + ".c", R"(#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <time.h>
#include <unistd.h>
#define KEPT __attribute__((noinline, noclone))
volatile long sink;
static inline __attribute__((always_inline)) long used(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}
KEPT void spin(long milliseconds) {
  for (long end = used() + 1000 * milliseconds; used() < end;)
    for (int i = 0; i < 100000; ++i) sink += i;
}
)" + source);
    run(fmt::format("gcc -O1 -pthread {0}.c -o {0} {1}", name, flags));
  }

  // The weight, in millions, of the folded stacks in perf.data that match an extended expression.
  // Kernel frames have no names, which take over a second to load under the sanitizers.
  double weight_of(const std::string& pattern, const std::string& flags = "") const {
    write("no_symbols", "");
    return std::stod(
        run(fmt::format("pipex export -q --format folded -i perf.data --kallsyms no_symbols {} | "
                        "awk '/{}/ {{ sum += $NF }} END {{ print sum / 1e6 }}'",
                        flags, pattern)));
  }
};

}  // namespace pipex::test
