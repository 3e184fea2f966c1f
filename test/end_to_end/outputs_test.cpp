#include <fmt/core.h>

#include "test/support/workspace.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(outputs_test, Workspace)

namespace {
StreamBuilder profile_of(const Binary& a, int hot, int cold, const std::string& comm = "app") {
  StreamBuilder stream({.fields = formats::field::kCallchain});
  stream.comm(7, comm).map(a.code());
  for (int i = 0; i < hot + cold; ++i)
    stream.sample({.ip = a.at(i < hot ? "hot" : "cold"), .period = 10, .callers = {a.at("root")}});
  return stream;
}
}  // namespace

BOOST_AUTO_TEST_CASE(a_report_has_perfs_layout) {
  const std::string stream = profile_of(library("a.so", {"hot", "cold", "root"}), 3, 1).pipe();
  BOOST_TEST(run("pipex report -n --percent-limit 50 -g graph,1 | sed 's/ *$//'", stream) == R"(#
# Total Lost Samples: 0
#
# Samples: 4  of event 'cpu-clock:HG'
# Event count (approx.): 40
#
# Children      Self       Samples  Command  Shared Object  Symbol
# ........  ........  ............  .......  .............  ......
#
   100.00%     0.00%             0  app      a.so           [.] root
            |
            ---root
               |
               |--75.00%--hot
               |
                --25.00%--cold

    75.00%    75.00%             3  app      a.so           [.] hot
            |
            ---root
               hot



)");
  BOOST_TEST(run("pipex report -q --no-children -s sym -g folded,count --symbols cold", stream) ==
             "    25.00%  [.] cold\n1 cold;root\n\n\n");
  BOOST_TEST(shell("pipex report --symbols typo --min-samples 1", stream).status == 1);
  BOOST_TEST(run("pipex report -q -g none -s sym --symbols root | xargs", stream) ==
             "100.00% 0.00% [.] root\n");
  BOOST_TEST(run("pipex script -F comm,tid,time,sym,symoff,ip --ns --time 1.000006 | sed "
                 "'s/7f0[0-9a-f]*/A/'",
                 stream) ==
             "app       7     1.000006000: \n\t    A cold+0x4\n\t    A root+0x4\n\n");
}

BOOST_AUTO_TEST_CASE(shares_weigh_periods_and_recursion_counts_once) {
  const Binary a = library("a.so", {"light", "heavy"});
  StreamBuilder stream({.fields = formats::field::kCallchain});
  stream.map(a.code()).sample(
      {.ip = a.at("heavy"), .period = 991, .callers = {a.at("heavy"), a.at("heavy")}});
  for (int i = 0; i < 9; ++i) stream.sample({.ip = a.at("light")});
  BOOST_TEST(run("pipex report -q -g none -s sym | xargs", stream.pipe()) ==
             "99.10% 99.10% [.] heavy 0.90% 0.90% [.] light\n");
}

BOOST_AUTO_TEST_CASE(an_export_sums_the_cores_of_a_hybrid_cpu_and_nothing_else) {
  StreamBuilder stream;
  stream.event("cpu_atom/cycles/").event("cpu_core/cycles/").event("instructions");
  stream.sample({.period = 2, .id = 2})
      .sample({.period = 1000, .id = 3})
      .sample({.period = 5, .id = 4});
  const Outcome outcome = shell("pipex export --format folded", stream.pipe());
  BOOST_TEST(outcome.out == ":7;[unknown] 1002\n");
  BOOST_TEST(contains(outcome.err, "not instructions"));
  BOOST_TEST(stacks(stream.pipe(), "--event instructions") == "5 [unknown]");
  BOOST_TEST(shell("pipex export --format folded --event nothing", stream.pipe()).status == 2);
}

BOOST_AUTO_TEST_CASE(odd_names_stay_text_in_every_format) {
  const Binary a = library("my lib.so", {"hot", "cold", "root"});
  run(R"(objcopy --redefine-sym hot=$'s<[u; 4]>&"\x1b\xff' --redefine-sym cold=$'\xc3\xa9\xc3\xa9<&<&<&<&' 'my lib.so')");
  write("in", profile_of(a, 97, 3, "[io pool 3]").pipe());
  BOOST_TEST(contains(run("pipex export -i in --format folded"),
                      "[io_pool_3];root;s<[u: 4]>&\"\\x1b\\xff 970\n"));
  BOOST_TEST(contains(run("pipex export -i in -o a.svg; xmllint --xpath 'string(/)' a.svg"),
                      "s<[u; 4]>&\"\\x1b\\xff (97 samples, 97.00%)"));
  BOOST_TEST(contains(run("pipex export -i in -o a.pb.gz; zcat a.pb.gz"), "s<[u; 4]>"));
  BOOST_TEST(run("pipex export -i in --format firefox | jq -c '.threads[] | [.name, (.samples.data "
                 "| length), .stackTable.data]'") ==
             "[\"[io pool 3]\",100,[[null,0],[0,1],[0,2]]]\n");
  BOOST_TEST(!contains(run("pipex report -i in; pipex script -i in; pipex diff in in"), "\x1b"));
}

BOOST_AUTO_TEST_CASE(each_window_gets_its_own_file) {
  StreamBuilder stream;
  for (const u64 tenth : {10, 15, 20, 45}) stream.sample({.time = tenth * 100'000'000});
  BOOST_TEST(
      run("pipex export --every 1s -o %n.folded; grep . *.folded", stream.pipe()) ==
      "000000.folded::7;[unknown] 2\n000001.folded::7;[unknown] 1\n000003.folded::7;[unknown] 1\n");
}

BOOST_AUTO_TEST_CASE(the_diff_gate_fails_on_a_rise_and_not_on_noise) {
  const Binary before = library("a.so", {"hot", "cold", "root"});
  const Binary rebuilt = library("b.so", {"moved", "root", "cold", "hot"});
  write("base", profile_of(before, 500, 500).pipe());
  write("worse", profile_of(rebuilt, 700, 300).pipe());
  write("noisy", profile_of(rebuilt, 505, 495).pipe());
  write("slower", profile_of(rebuilt, 600, 600).pipe());
  const Outcome failed = shell(
      "pipex export -i base -o base.folded; pipex diff base.folded - --fail-above 5 --format "
      "markdown <worse");
  BOOST_TEST(failed.status == 1);
  BOOST_TEST(contains(failed.out, "| `hot` | 5.00 µs | 7.00 µs | +20.00 ±"));
  BOOST_TEST(shell("pipex diff base noisy --fail-above 5").status == 0);
  BOOST_TEST(shell("pipex diff base worse --fail-above 20").status == 0);
  BOOST_TEST(shell("pipex diff base slower --fail-above 5 --fail-total-above 10").status == 1);
  BOOST_TEST(run("pipex diff base worse --children --format json | jq -c '[.functions[] | [.name, "
                 ".change_points]]'") == "[[\"hot\",20],[\"cold\",-20],[\"root\",0]]\n");
  BOOST_TEST(contains(run("pipex diff base worse --format flamegraph | xmllint -"),
                      "hot (700 samples, 7.00 µs, 70.00%, +20.00 points)"));
  BOOST_TEST(shell("printf 'app;hot_[k] 5\\rapp;cold 5\\r' >marked; pipex diff base.folded marked "
                   "--fail-above 1")
                 .status == 0);
  BOOST_TEST(contains(shell("echo 'a;b many' >bad; pipex diff bad base").err,
                      "line 1 is not a folded stack"));
}

BOOST_AUTO_TEST_CASE(a_failed_gate_exits_1_and_still_gives_the_result) {
  StreamBuilder stream = profile_of(library("a.so", {"hot", "cold", "root"}), 80, 0);
  for (int i = 0; i < 10; ++i) stream.sample({.ip = 0x1234});
  // The closing total repeats the same losses.
  stream.side(RecordType::lost, 0, stream.fields().put(u64{1}).put(u64{10}))
      .side(RecordType::lost_samples, 0, stream.fields().put(u64{10}), 7, false);
  for (const std::string command :
       {"report", "script", "export --format folded", "inject", "filter"}) {
    BOOST_TEST(
        shell(fmt::format("pipex {} --max-lost 10 --max-unknown 12 --min-samples 90", command),
              stream.pipe())
            .status == 0);
    for (const std::string gate : {"--max-lost 9", "--max-unknown 11", "--min-samples 91"}) {
      const Outcome outcome = shell(fmt::format("pipex {} {}", command, gate), stream.pipe());
      BOOST_TEST((outcome.status == 1 && contains(outcome.err, gate) && !outcome.out.empty()),
                 fmt::format("{} {}", command, gate));
    }
  }
}

BOOST_AUTO_TEST_CASE(flags_follow_perf_and_errors_name_them) {
  const std::string stream = StreamBuilder().sample({}).pipe();
  BOOST_TEST(contains(run("pipex report --stdio --no-ch -nscomm -t,", stream),
                      " 100.00%, 1          ,:7\n"));
  for (const auto& [words, named] : {std::pair("report --tui", "--tui"),
                                     {"report -s nonsense", "nonsense"},
                                     {"script -F cpu", "cpu"},
                                     {"report --memory-limit 1K", "memory-limit"},
                                     {"report stray", "stray"}}) {
    const Outcome outcome = shell(std::string("pipex ") + words, stream);
    BOOST_TEST((outcome.status == 2 && contains(outcome.err, named)), words);
  }
  BOOST_TEST(contains(run("pipex export --help"), "Examples:"));
}

BOOST_AUTO_TEST_CASE(signals_and_early_readers_are_met_with_manners) {
  write("in", profile_of(library("a.so", {"hot", "cold", "root"}), 30000, 0).pipe());
  const Outcome left = shell("pipex script -i in | head -c 3");
  BOOST_TEST((left.status == 0 && left.out == "app" && left.err.empty()));
  // The input is larger than the pipe, so pipex is reading by the time that `cat` is done.
  const std::string start =
      "mkfifo pipe; pipex export --format folded <pipe & exec 3>pipe; cat in >&3; rm pipe; kill "
      "-INT $!; sleep 0.3; ";
  BOOST_TEST(run(start + "exec 3>&-; wait $!") == "app;root;hot 300000\n");
  const Outcome stopped = shell(start + "kill -TERM $!; wait $!");
  BOOST_TEST((stopped.status == 143 && stopped.out.starts_with("app;root;hot ")));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
