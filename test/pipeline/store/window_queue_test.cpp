#include "test/support/fleet.h"
#include "test/support/recorded.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(window_queue_test, Fleet, *needs_clickhouse() * needs_perf_events())

BOOST_AUTO_TEST_CASE(a_window_counts_once_or_not_at_all) {
  write("in", busy(2, 1));
  BOOST_TEST(shell("pipex export in -o " + url_behind("refuse INSERT.*windows")).status == 2);
  BOOST_TEST(contains(refusal("pipex report $DB"), "no window"));
  sql("SYSTEM STOP MERGES");
  run("pipex export --every 9s -o " + url_behind("mute INSERT.*windows"), read("in"));
  run("pipex export --every 9s -o $DB", read("in"));
  BOOST_TEST(std::stoi(sql("SELECT count() FROM profiles.windows")) > 1);
  BOOST_TEST(stored() == "1000000 main;draw; 2000000 main;parse");
  // Neither says when it was made, but a recording has times of its own.
  write("recording", profile());
  write("folded", "app;other 7\n");
  run(R"(for day in yesterday today today; do for file in recording folded; do
           touch -d "$day 0:00" $file; pipex export $file -o "$DB?from=$file"; done; done)");
  BOOST_TEST(table("$DB --where from=recording --no-children -g none -F period -s comm", "") ==
             "200 app");
  BOOST_TEST(stored("--where from=folded") == "14 other");
  BOOST_TEST(contains(refusal("pipex export $DB -o $DB"), "copy the tables with SQL"));
}

BOOST_AUTO_TEST_CASE(the_windows_of_a_recording_cover_its_idle_time_too, *needs_root()) {
  run(R"(sleep 60 & for every in 100ms 9s ''; do
           pipex record -p $! -o "$DB?every=$every" ${every:+--every $every} sleep 0.3; done; kill $!
         pipex record --every 9s -o "$DB?every=busy" sh -c 'timeout 0.1 yes >/dev/null; exec sleep 0.2')");
  BOOST_TEST(sql("SELECT sum(length_ns) BETWEEN 3e8 AND 5e9 FROM profiles.windows FINAL GROUP BY "
                 "labels") == "1; 1; 1; 1");
}

BOOST_AUTO_TEST_CASE(windows_wait_while_the_server_is_down_and_the_next_run_sends_them) {
  stop_server();
  write("in", busy(3, 2, 4));
  BOOST_TEST(contains(refusal("pipex export in -o $DB"), "connect"));
  const Outcome down = shell("pipex export --every 1s -o $DB", read("in"));
  BOOST_TEST((down.status == 0 && contains(down.err, "5 windows not sent yet")), down.err);
  run("truncate -s -9 $(ls .local/state/pipex/queue/*/*.window1 | head -n 1)");
  start_server();
  const Outcome next = shell("pipex record -o \"$DB?run=2\" true");
  BOOST_TEST(contains(next.err, "is damaged, and is not sent"), next.err);
  BOOST_TEST(stored("--until @1700009999") == "2000000 main;draw; 2000000 main;parse");
  BOOST_TEST(run("ls .local/state/pipex/queue/*/ | sed 's/.*\\.//'") == "damaged\n");
}

BOOST_AUTO_TEST_CASE(the_oldest_windows_give_way_at_the_limit) {
  stop_server();
  const std::string line = "pipex export --every 1s -o $DB --queue-dir queue";
  BOOST_TEST(
      contains(shell(line + " --queue-limit 1", busy(3, 2, 4)).err, "the oldest are dropped"));
  BOOST_TEST(contains(
      shell("pipex record --every 10ms -o $DB --queue-dir small --queue-limit 1 sleep 0.5").err,
      "the oldest are dropped"));
  start_server();
  run(line + " --label run=2", busy(2, 0));
  BOOST_TEST(stored() == "1000000 main;draw; 2000000 main;parse");
  BOOST_TEST(
      contains(refusal("pipex record -o $DB --queue-dir /dev/null/x true"), "another --queue-dir"));
}

BOOST_AUTO_TEST_CASE(recording_goes_on_while_the_server_does_not_answer) {
  const Outcome outcome =
      shell(fmt::format("pipex record --every 100ms -o {} --queue-dir queue timeout 60 sh -c "
                        "'until [ $(ls queue/* | wc -l) -gt 3 ]; do :; done'",
                        url_behind("hang CREATE")));
  BOOST_TEST((outcome.status == 0 && contains(outcome.err, "not sent yet")), outcome.err);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
