#include "test/support/fake_perf.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(recorder_test, FakePerf)

BOOST_AUTO_TEST_CASE(the_command_keeps_its_streams_and_its_status) {
  const Outcome outcome =
      shell(std::string(kWithFakePerf) +
                "pipex record -q sh -c 'cat; echo oh >&2; echo more >&9; exit 7' 9>nine",
            "typed\n");
  BOOST_TEST(outcome.out == "typed\n");
  BOOST_TEST(outcome.err == "oh\n");
  BOOST_TEST(read("nine") == "more\n");
  BOOST_TEST(outcome.status == 7);
  BOOST_TEST(rows(read("perf.data")) == "5 alloc; 3 draw; 2 parse");
}

BOOST_AUTO_TEST_CASE(a_result_on_standard_output_moves_the_commands_output_aside) {
  const Outcome outcome =
      shell(std::string(kWithFakePerf) +
            "pipex record -o - echo hello | pipex export --format folded | wc -l");
  BOOST_TEST(outcome.out == "4\n");
  BOOST_TEST(outcome.err == "hello\n");
}

BOOST_AUTO_TEST_CASE(a_perf_that_may_not_record_gets_advice_and_leaves_the_old_file) {
  write("fake-perf", "#!/bin/sh\necho 'Consider adjusting perf_event_paranoid' >&2; exit 255\n");
  write("perf.data", "old");
  const std::string said = refusal(std::string(kWithFakePerf) + "pipex record true");
  BOOST_TEST(contains(said, "perf: Consider adjusting"));
  BOOST_TEST(contains(said, "sudo sysctl kernel.perf_event_paranoid=1"));
  BOOST_TEST(read("perf.data") == "old");
}

BOOST_AUTO_TEST_CASE(what_cannot_work_is_found_before_the_command_runs) {
  BOOST_TEST(refusal(std::string(kWithFakePerf) + "pipex record ./nothing") ==
             "cannot run ./nothing: there is no such program");
  BOOST_TEST(refusal(std::string(kWithFakePerf) + "pipex record ./stream") ==
             "cannot run ./stream: it is not an executable file");
  BOOST_TEST(contains(refusal(std::string(kWithFakePerf) + "pipex record -o no/a.svg touch ran"),
                      "no/a.svg"));
  BOOST_TEST(run("ls ran words 2>/dev/null || echo neither") == "neither\n");
}

BOOST_AUTO_TEST_CASE(the_command_has_the_environment_that_pipex_has) {
  run("sed -i '2a export PREFIX=/usr PATH=/usr/lib/perf-core:$PATH' fake-perf");
  BOOST_TEST(faked("pipex record -q env | grep -e ^PATH= -e ^PREFIX -e ^PIPEX_RUN -e _OPTIONS=") ==
             run("env | grep ^PATH="));
}

BOOST_AUTO_TEST_CASE(a_command_that_cannot_start_replaces_no_result) {
  run("printf '#!/no/such\\n' >broken; chmod +x broken; echo earlier | tee a.html >a.data");
  for (const std::string name : {"a.html", "a.data"}) {
    BOOST_TEST(refusal(kWithFakePerf + ("pipex record -q -o " + name + " ./broken")) ==
               "cannot run ./broken: its interpreter or loader is missing");
    BOOST_TEST(read(name) == "earlier\n");
  }
}

BOOST_AUTO_TEST_CASE(if_perf_ends_after_its_header_the_command_does_not_run) {
  run("sed -i '$s/.*/echo no maps >\\&2/' fake-perf");
  const std::string said = refusal(std::string(kWithFakePerf) + "pipex record -q touch ran");
  BOOST_TEST(contains(said, "perf: no maps"));
  BOOST_TEST(run("ls ran perf.data 2>/dev/null || echo neither") == "neither\n");
}

BOOST_AUTO_TEST_CASE(a_signal_reaches_the_command_once_and_it_may_finish) {
  write("server", R"(trap 'echo signal >>log; sleep 0.3; stops=1' $1
kill -$1 $2$PPID
until [ -n "$stops" ]; do sleep 0.05; done
sleep 0.1; echo saved >>log
)");
  // To pipex alone, and to its process group.
  for (const char* words : {"INT", "INT -", "TERM", "HUP -", "QUIT -"}) {
    const Outcome outcome =
        shell(kWithFakePerf +
              (std::string("rm -f log a.*; set -m; pipex record -o a.folded sh server ") + words));
    BOOST_TEST(outcome.status == 0, words);
    BOOST_TEST(read("log") == "signal\nsaved\n", words);
    BOOST_TEST(occurrences(read("a.folded"), "\n") == 4U);
    BOOST_TEST(contains(outcome.err, "hangup") == (words[0] == 'H'));
  }
}

BOOST_AUTO_TEST_CASE(a_command_that_ignores_sigterm_is_not_waited_for_without_end) {
  run("sed -i 's/exec \"$@\"/\"$@\"/' fake-perf");  // Its output stays open, as perf's does.
  write("stubborn", "trap '' TERM; kill -TERM $PPID; while [ -e stubborn ]; do sleep 0.1; done\n");
  const Outcome outcome =
      shell(std::string(kWithFakePerf) + "timeout -s KILL 15 pipex record -o a.folded sh stubborn");
  run("rm stubborn");
  BOOST_TEST(outcome.status == 143, outcome.err);
  BOOST_TEST(occurrences(read("a.folded"), "\n") == 4U);
}

BOOST_AUTO_TEST_CASE(perfs_warnings_are_passed_on_and_its_progress_is_not) {
  run(R"(sed -i '2a printf "[ perf record: Woken up 1 times ]\\\\nCheck IO load\\\\n" >&2' fake-perf)");
  run("sed -i '2a echo Events disabled >&2; echo Events enabled >&2' fake-perf");
  const std::string said = shell(std::string(kWithFakePerf) + "pipex record true").err;
  BOOST_TEST(contains(said, "pipex: warning: perf: Check IO load\n"), said);
  BOOST_TEST((!contains(said, "Woken") && !contains(said, "Events")), said);
}

BOOST_AUTO_TEST_CASE(a_buffer_that_cannot_be_locked_is_made_smaller) {
  run(R"(sed -i '2a case "$*" in *"-m 128K"* | *"-m 64K"*) ;; *) echo Permission error mapping pages >&2; exit 1;; esac' fake-perf)");
  BOOST_TEST(faked("pipex record -q echo ran") == "ran\n");
}

BOOST_AUTO_TEST_CASE(a_full_disk_keeps_what_fits_and_lets_the_command_finish) {
  StreamBuilder stream = started();
  for (int count = 1; count <= 40'000; ++count) {
    stream.sample(in("main;parse"));
    if (count % 1000 == 0) stream.round();
  }
  write("stream", stream.pipe());
  // The command runs first, since a full disk stops perf.
  run("sed -i '/^cat stream/d; $s/exec \"$@\" >&2;/\"$@\" <\\/dev\\/null \\& cat stream;/' "
      "fake-perf");
  const Outcome outcome =
      shell(kWithFakePerf +
            std::string("ulimit -f 1024; pipex record -N sh -c 'sleep 1; echo finished'"));
  BOOST_TEST(outcome.status == 2);
  BOOST_TEST(outcome.out == "finished\n");
  BOOST_TEST(contains(outcome.err, "File too large; it holds what was recorded until then"));
  BOOST_TEST(std::stoi(rows(read("perf.data"))) > 8000);
}

BOOST_AUTO_TEST_CASE(an_interrupt_reaches_perf_and_gives_a_result) {
  write("fake-perf", R"(#!/bin/sh
[ "$1" != --version ] || exec echo "perf version 6.1.0"
trap 'tail -c +101 stream; exit 130' INT
head -c 100 stream
kill -TERM $PPID
while :; do sleep 0.02; done
)");
  BOOST_TEST(faked("pipex record -a -o a.folded; wc -l <a.folded") == "4\n");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
