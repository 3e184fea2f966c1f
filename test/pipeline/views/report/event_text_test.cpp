#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(event_text_test, Example)

BOOST_AUTO_TEST_CASE(evlist_names_the_events_and_says_more_if_asked) {
  StreamBuilder stream({.attr_size = 96});
  write("in", stream.event("faults", 2).event("misses", 3, 0).group("{anon_group}", 0, 2).pipe());
  BOOST_TEST(run("pipex evlist -f -i in") == "cpu-clock:HG\nfaults\nmisses\n");
  BOOST_TEST(run("pipex evlist -g <in") == "{cpu-clock:HG,faults}\nmisses\n");
  BOOST_TEST(run("pipex evlist -F <in | tail -n 1") == "misses: sample_period=1\n");
  BOOST_TEST(run("pipex evlist -v <in | tail -n 1") ==
             "misses: type: 0 (PERF_TYPE_HARDWARE), size: 96, config: 0x3 "
             "(PERF_COUNT_HW_CACHE_MISSES), { sample_period, sample_freq }: 1, sample_type: "
             "IP|TID|TIME|PERIOD|IDENTIFIER, sample_id_all: 1, clockid: 1\n");
  BOOST_TEST(run("pipex evlist --trace-fields", seeks({1}).pipe()) ==
             "disk:seek: trace_fields: sector\n");
  BOOST_TEST(refusal("pipex evlist -gv <in") ==
             "--group cannot be used with -F, -v or --trace-fields");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
