#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(machine_text_test, Example)

BOOST_AUTO_TEST_CASE(the_topology_is_shown_with_show_info) {
  namespace known = formats::feature;
  StreamBuilder stream;
  const auto fields = [&stream] { return stream.fields(); };
  stream.feature(known::kCpuCount, fields().put(1).put(1))
      .feature(known::kCpuTopology, fields()
                                        .put(1)
                                        .put_sized_text("0")
                                        .put(1)
                                        .put_sized_text("0")
                                        .put(3)
                                        .put(2)
                                        .put(1)
                                        .put_sized_text("0")
                                        .put(4))
      .feature(known::kNumaTopology,
               fields().put(1).put(0).put(u64{9}).put(u64{8}).put_sized_text("0"))
      .feature(known::kCache, fields()
                                  .put(1)
                                  .put(1)
                                  .put(2)
                                  .put(64)
                                  .put(8)
                                  .put(8)
                                  .put_sized_text("Data")
                                  .put_sized_text("32K")
                                  .put_sized_text("0"))
      .feature(known::kMemoryTopology,
               fields().put(u64{1}).put(kMiB).put(u64{1}).put(u64{0}).put(u64{6}).put(u64{6}).put(
                   u64{0b100111}))
      .feature(known::kCpuCapabilities,
               fields().put(1).put_sized_text("branches").put_sized_text("32"))
      .feature(known::kHybridTopology,
               fields().put(1).put_sized_text("cpu_core").put_sized_text("0"))
      .feature(known::kPmuCapabilities, fields().put(1).put(0).put_sized_text("cpu_core"));
  BOOST_TEST(report("--header-only -I | grep -v -e '^# event' -e '^# [=n][=r]' -e '^#$'",
                    stream.pipe()) == R"(
# sibling sockets : 0
# sibling dies    : 0
# sibling threads : 0
# CPU 0: Core ID 3, Die ID 4, Socket ID 2
# node0 meminfo  : total = 9 kB, free = 8 kB
# node0 cpu list : 0
# CPU cache info:
#  L2 Data                 32K [0]
# memory nodes (nr 1, block size 0x100000):
#    0 [4M]: 0-2,5
# cpu pmu capabilities: branches=32
# hybrid cpu system:
# cpu_core cpu list : 0
# cpu_core pmu capabilities: not available
)");
  BOOST_TEST(occurrences(run("pipex report --header-only", stream.pipe()),
                         "info available, use -I") == 5U);
}

BOOST_AUTO_TEST_CASE(a_file_was_captured_when_it_was_written) {
  write("in", with_wall_clock().pipe());
  BOOST_TEST(run("touch -d @86400 in; TZ=UTC pipex report -i in --header-only | grep -e captured "
                 "-e clockid: -e reference") ==
             "# captured on    : Fri Jan  2 00:00:00 1970\n# clockid: monotonic (1)\n"
             "# reference time: 2023-11-14 22:13:20.000000 = 1700000000.000000 (TOD) = 1.000000000 "
             "(monotonic)\n");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
