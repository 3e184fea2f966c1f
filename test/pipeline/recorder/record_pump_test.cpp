#include "pipeline/recorder/record_pump.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <thread>

#include "formats/text/lines.h"
#include "test/support/checks.h"
#include "test/support/recorded.h"

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(record_pump_test, *needs_perf_events())

// Records the thread that makes it.
struct OwnThread {
  static pipeline::RecordRequest request_for_this_thread() {
    pipeline::PerfFlags flags;
    flags.add("event", "cpu-clock");
    flags.add("tid", std::to_string(::gettid()));
    return {flags, pipeline::Weighing::periods};
  }
  void enable() {
    events.set_enabled([](const pipeline::EventPlan::Part&) { return true; }, true);
  }

  const pipeline::RecordRequest request = request_for_this_thread();
  pipeline::Messages messages{[](const std::string&) {}};
  pipeline::MemoryBudget budget{kGiB};
  const pipeline::EventPlan plan{request, messages};
  pipeline::OpenEvents events{request, plan, 0, budget, messages};
  std::string written;
  pipeline::RecordPump pump{
      plan, events, {[this](Bytes bytes) { written += formats::as_text(bytes); }}};
};

BOOST_AUTO_TEST_CASE(one_thread_gets_each_map_of_its_process_once_and_none_of_a_child) {
  OwnThread own;
  own.enable();
  const auto map = [](const char* name) {
    const formats::UniqueFd file(::memfd_create(name, 0));
    ::munmap(::mmap(nullptr, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, file.get(), 0), 1);
  };
  map("own");
  std::jthread([&map] {
    map("other");
    const pid_t child = ::fork();
    if (child == 0) {
      map("child");
      ::_exit(0);
    }
    ::waitpid(child, nullptr, 0);
  }).join();
  own.pump.stop();
  own.pump.drain();
  const auto count = [&own](const std::string& name) {
    return std::ranges::count(formats::split(own.written, ": "), name);
  };
  BOOST_TEST(spaced(std::array{count("own"), count("other"), count("child")}) == "1 1 0");
}

BOOST_AUTO_TEST_CASE(at_the_end_it_takes_names_and_drops_the_samples_that_still_come) {
  std::string kinds;
  std::jthread([&kinds] {
    OwnThread own;
    own.enable();
    const auto rename_and_work = [&own] {
      ::prctl(PR_SET_NAME, "renamed");
      for (const u64 start = own.events.count_of(0);
           own.events.count_of(0) < start + 50 * kMillisecond;)
        continue;
    };
    const auto drain = [&] {
      const u64 samples = own.pump.samples_of(0);
      own.written.clear();
      own.pump.drain();
      kinds += own.pump.samples_of(0) > samples ? "samples "
               : own.written.empty()            ? "nothing "
                                                : "others ";
    };
    rename_and_work();
    own.pump.stop();
    drain();
    own.enable();  // As for a thread that was created just then.
    rename_and_work();
    drain();
  }).join();
  BOOST_TEST(kinds == "samples others ");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
