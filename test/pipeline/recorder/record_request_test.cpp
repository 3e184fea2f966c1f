#include "pipeline/recorder/record_request.h"

#include <linux/perf_event.h>

#include "test/support/checks.h"

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(record_request_test)

namespace {
using pipeline::RecordRequest;

RecordRequest request_of(std::initializer_list<std::pair<const char*, const char*>> given,
                         pipeline::Weighing weighing = pipeline::Weighing::periods) {
  pipeline::PerfFlags flags;
  for (const auto& [name, value] : given)
    flags.add(name, value != nullptr ? std::optional(value) : std::nullopt);
  return {flags, weighing};
}
}  // namespace

BOOST_AUTO_TEST_CASE(by_default_it_is_cycles_with_dumps_that_grow) {
  const RecordRequest request = request_of({});
  BOOST_TEST((request.needs_perf.empty() && request.events.size() == 1));
  BOOST_TEST((request.events[0].type == PERF_TYPE_HARDWARE && request.events[0].frequency == 999));
  BOOST_TEST((request.dump_size == 16384 && request.may_grow_dumps));
  BOOST_TEST(!request_of({{"call-graph", "dwarf,1001"}}).may_grow_dumps);
  BOOST_TEST(request_of({{"call-graph", "dwarf,1001"}}).dump_size == 1008U);
  BOOST_TEST(request_of({{"call-graph-on", nullptr}}).dump_size == 0U);
}

BOOST_AUTO_TEST_CASE(an_event_has_its_own_rate_and_levels) {
  const auto events =
      request_of({{"event", "branch-misses:u,cs/period=3/k"}, {"freq", "49"}}).events;
  BOOST_TEST((events[0].config == PERF_COUNT_HW_BRANCH_MISSES && events[0].frequency == 49 &&
              events[0].excludes_kernel && !events[0].excludes_user));
  BOOST_TEST((events[1].config == PERF_COUNT_SW_CONTEXT_SWITCHES && events[1].period == 3 &&
              !events[1].excludes_kernel && events[1].excludes_user));
}

BOOST_AUTO_TEST_CASE(waits_add_a_clock_and_each_switch) {
  const RecordRequest request =
      request_of({{"pid", "7,9"}, {"cpu", "0-2,5"}}, pipeline::Weighing::wall);
  BOOST_TEST((request.events.size() == 2 && request.events[1].period == 1));
  BOOST_TEST((request.has_switch_records && !request.is_system_wide));
  BOOST_TEST((request.pids == std::set{7, 9} && request.cpus == std::set{0, 1, 2, 5}));
}

BOOST_AUTO_TEST_CASE(a_buffer_is_a_power_of_two) {
  BOOST_TEST(request_of({{"mmap-pages", "3M"}}).buffer_size == 4 * kMiB);
  BOOST_TEST(request_of({{"mmap-pages", "5"}}).buffer_size == 8U * ::getpagesize());
}

BOOST_AUTO_TEST_CASE(anything_else_is_left_to_perf_by_name) {
  BOOST_TEST(request_of({{"event", "cycles:pp"}}).needs_perf == "the event 'cycles:pp'");
  BOOST_TEST(request_of({{"event", "{cycles,faults}"}}).needs_perf ==
             "the event '{cycles,faults}'");
  BOOST_TEST(request_of({{"clockid", "raw"}}).needs_perf == "`--clockid raw`");
  BOOST_TEST(request_of({{"delay", "5"}}).needs_perf == "`--delay 5`");
}

BOOST_AUTO_TEST_CASE(a_value_that_makes_no_sense_is_refused) {
  const auto refused = [](const char* name, const char* value) {
    return thrown_by<std::runtime_error>([&] { request_of({{name, value}}); });
  };
  BOOST_TEST(refused("freq", "0") == "-F: '0' is not a whole number above 0");
  BOOST_TEST(refused("pid", "1-9") == "--pid: '1-9' is not a list of numbers");
  BOOST_TEST(refused("cpu", "3-1") == "--cpu: '3-1' is not a list of numbers");
  BOOST_TEST(refused("call-graph", "dwarf,65536") ==
             "--call-graph: 'dwarf,65536' is not a size of at most 65528");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
