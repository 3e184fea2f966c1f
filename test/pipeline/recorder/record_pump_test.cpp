#include "pipeline/recorder/record_pump.h"

#include <sys/prctl.h>
#include <thread>

#include "test/support/recorded.h"

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(record_pump_test, *needs_perf_events())

BOOST_AUTO_TEST_CASE(at_the_end_it_takes_names_and_drops_the_samples_that_still_come) {
  std::string kinds;
  std::jthread([&kinds] {
    pipeline::PerfFlags flags;
    flags.add("event", "cpu-clock");
    flags.add("tid", std::to_string(::gettid()));
    const pipeline::RecordRequest request(flags, pipeline::Weighing::periods);
    pipeline::Messages messages([](const std::string&) {});
    pipeline::MemoryBudget budget(kGiB);
    const pipeline::EventPlan plan(request, messages);
    pipeline::OpenEvents events(request, plan, 0, budget, messages);
    std::size_t written = 0;
    pipeline::RecordPump pump(plan, events, {[&written](Bytes bytes) { written += bytes.size(); }});
    const auto enable = [&events] {
      events.set_enabled([](const pipeline::EventPlan::Part&) { return true; }, true);
    };
    enable();
    const auto rename_and_work = [&events] {
      ::prctl(PR_SET_NAME, "renamed");
      for (const u64 start = events.count_of(0); events.count_of(0) < start + 50 * kMillisecond;)
        continue;
    };
    const auto drain = [&] {
      const u64 samples = pump.samples_of(0);
      written = 0;
      pump.drain();
      kinds += pump.samples_of(0) > samples ? "samples " : written > 0 ? "others " : "nothing ";
    };
    rename_and_work();
    pump.stop();
    drain();
    enable();  // As for a thread that was created just then.
    rename_and_work();
    drain();
  }).join();
  BOOST_TEST(kinds == "samples others ");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
