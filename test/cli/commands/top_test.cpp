#include "test/support/fake_perf.h"
#include "test/support/switches.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(top_test, FakePerf)

BOOST_AUTO_TEST_CASE(it_prints_a_table_for_each_interval) {
  StreamBuilder stream = started();
  stream.at(2'000'000'000)
      .sample(in("main;parse", 750'000'000))
      .sample(in("main;draw", 250'000'000));
  stream.at(3'000'000'000).side(RecordType::lost, 0, stream.fields().put(u64{1}).put(u64{5}));
  stream.sample(in("main;alloc", 250'000'000)).at(3'500'000'000).comm(9, "other");
  BOOST_TEST(run("pipex top", stream.pipe()) ==
             "# cpu-clock:HG: 2 samples/s, 1.00 CPUs, 5 lost\n"
             "#  Self  Children  Shared Object         Symbol\n"
             " 75.00%    75.00%  app                   parse\n"
             " 25.00%    25.00%  app                   draw\n\n"
             "# cpu-clock:HG: 2 samples/s, 0.50 CPUs, 5 lost\n"
             "#  Self  Children  Shared Object         Symbol\n"
             "100.00%   100.00%  libc.so               alloc\n\n");
}

BOOST_AUTO_TEST_CASE(it_ranks_cuts_selects_and_reshapes) {
  const auto names = [this](const std::string& flags) {
    return run("pipex top " + flags + " | awk '/%/ { print $NF }' | xargs", profile());
  };
  BOOST_TEST(names("--no-children -E 2 -d 0.5 --stdio -e cpu-clock -i -") == "alloc parse\n");
  BOOST_TEST(names("--children --comms app") == "main parse alloc draw\n");
  BOOST_TEST(names("--comms other") == "\n");
  BOOST_TEST(names("--hide alloc --ignore draw --focus main --root main --show . --short-names "
                   "--collapse-recursion") == "parse\n");
}

BOOST_AUTO_TEST_CASE(it_weighs_waits) {
  const std::string stream = SwitchStream(*this)
                                 .arrives(0)
                                 .runs(25, "main;parse")
                                 .sleeps(25, "main;draw")
                                 .arrives(100)
                                 .pipe();
  BOOST_TEST(squeezed(run("pipex top --wall | grep %", stream)) ==
             "75.00% 75.00% app draw; 25.00% 25.00% app parse");
  BOOST_TEST(squeezed(run("pipex top --off-cpu | grep %", stream)) == "100.00% 100.00% app draw");
}

BOOST_AUTO_TEST_CASE(it_starts_perf_for_processes_or_the_machine) {
  BOOST_TEST(perf_words("pipex top -p 7 -t 8 -F 49") ==
             "--pid 7 --tid 8 --freq 49 --call-graph dwarf,16384 -k mono");
  BOOST_TEST(perf_words("pipex top -a -g -C 0 -e cycles") ==
             "--all-cpus -g --cpu 0 --event cycles -F 999 -k mono");
  BOOST_TEST(perf_words("pipex top --call-graph lbr") ==
             "--call-graph lbr --all-cpus -F 999 -k mono");
  BOOST_TEST(perf_words("pipex top </dev/null") == "--all-cpus -g -F 999 -k mono");
  BOOST_TEST(contains(refusal("pipex top -i stream -a"), "-i reads a recording"));
  BOOST_TEST(contains(refusal("pipex top -d 0.01"), "below the least"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
