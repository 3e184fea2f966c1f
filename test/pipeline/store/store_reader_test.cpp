#include "formats/text/lines.h"
#include "test/support/fleet.h"
#include "test/support/switches.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(store_reader_test, Fleet, *needs_clickhouse())

BOOST_AUTO_TEST_CASE(windows_are_summed_selected_and_grouped_by_their_labels) {
  BOOST_TEST(contains(refusal("pipex report $DB"), "no profile has been written"));
  const std::string odd = R"('a'\''\"; DROP TABLE x --&=%')";
  run("pipex export -o $DB --label v=1 --label host=" + odd, busy(2, 1));
  run("pipex export -o \"$DB?v=2\" --label host=b", busy(4, 0));
  run("pipex export -o $DB --label v=2 --every 1s --queue-dir queue", busy(0, 3, 2));
  BOOST_TEST(stored() == "4000000 main;draw; 6000000 main;parse");
  BOOST_TEST(stored("--where host=" + odd) == "1000000 main;draw; 2000000 main;parse");
  BOOST_TEST(stored("--where v=2 --where host=b --where host=c") == "4000000 main;parse");
  BOOST_TEST(stored("--where host=$(uname -n) --where comm=app") == "3000000 main;draw");
  BOOST_TEST(stored("--since @1700000002") == "2000000 main;draw");
  BOOST_TEST(stored("--since 2023-11-14T22:13:22Z --until @1700000003") == "1000000 main;draw");
  BOOST_TEST(table("$DB --no-children -g none -F sample -s label.v", "") == "7 2; 3 1");
  BOOST_TEST(table("\"$DB?v=2&until=@1700000002\" --no-children -g none -F sample -s sym", "") ==
             "4 [.] parse; 1 [.] draw");
  BOOST_TEST(
      table("$DB --since @1700000002 --until @1700000003 --no-children -g none -F sample,sym",
            "") == "1 [.] draw");
  BOOST_TEST(run("pipex diff $DB $DB --since @1700000002 --until @1700000003 --format json | jq "
                 ".total.before.samples") == "1\n");
  BOOST_TEST(
      contains(refusal("pipex report \"$DB?v=1\" --where v=2"), "no window has those labels"));
  BOOST_TEST(contains(refusal("pipex report $DB --since 1h"), "no window has those labels"));
  BOOST_TEST(contains(refusal("pipex report $DB --stats"), "need a recording"));
  BOOST_TEST(sql("SELECT count() FROM profiles.stacks") == "2");
}

BOOST_AUTO_TEST_CASE(modules_lines_states_and_losses_are_kept) {
  write("in", inlined_profile());
  run("pipex export in -o $DB --label host=a");
  for (const char* flags : {"--no-children -s comm,dso,sym,srcline", "-s sym -g folded"})
    BOOST_TEST(table(std::string("$DB ") + flags, "") == table(std::string("in ") + flags, ""));
  run("pipex export --wall -o $DB --label host=b", SwitchStream(*this)
                                                       .loses_records(0)
                                                       .runs(1, "main")
                                                       .sleeps(5, "main;draw")
                                                       .arrives(95)
                                                       .pipe());
  BOOST_TEST(table("$DB --wall --no-children -g none -F period -s state", "") ==
             "90 sleeping; 4 running");
  BOOST_TEST(contains(run("pipex report $DB --wall"), "Total Lost Samples: 5"));
  BOOST_TEST(shell("pipex report $DB --wall --max-lost 1").status == 1);
  run("pipex export --every 1us -o $DB --label host=c", SwitchStream(*this)
                                                            .loses_records(0)
                                                            .runs(1, "main")
                                                            .runs(1500, "main")
                                                            .runs(2500, "main")
                                                            .pipe());
  BOOST_TEST(contains(run("pipex report $DB --where host=c"), "Total Lost Samples: 5\n"));
}

BOOST_AUTO_TEST_CASE(an_event_adds_up_whatever_its_modifiers_and_samples_keep_their_labels) {
  for (const char* event : {"cpu-clock:u", "cpu-clock:pppH", "cpu-clock/freq=99/"})
    run("pipex export -o $DB", fmt::format("app 7 1.0: 1000 {}:\n\t1 main (/app)\n\n", event));
  BOOST_TEST(stored() == "3000 main");
  write("in", busy(1, 1));
  run("pipex export in -o a.pprof --label host=x --label route=a; pipex export in -o b.pprof "
      "--label host=x "
      "--label route=b; pipex export a.pprof b.pprof -o $DB; pipex export in -o $DB --label "
      "route=b");
  BOOST_TEST(stored("--where route=b") == "2000000 main;draw; 2000000 main;parse");
  BOOST_TEST(sql("SELECT labels, sample_keys FROM profiles.windows WHERE notEmpty(sample_keys)") ==
             "['host=x'] ['route']");
  BOOST_TEST(contains(refusal("pipex export -o $DB", "main 0.5\n"), "fractions"));
}

BOOST_AUTO_TEST_CASE(hosts_are_the_runs_of_a_comparison_and_are_compared_as_rates) {
  for (u64 host = 1; host <= 3; ++host) {
    const std::string line = fmt::format("pipex export -o $DB --label host={} --label v=", host);
    run(line + "1", busy(500, 500));
    run(line + "2", busy(500 * host, 500 * host, host));
    run(line + "3", busy(1400, 1000, 2));
  }
  const std::string line = R"(pipex diff "$DB?v=1" "$DB?v=$v" --fail-above 5 --fail-total-above 5)";
  const Outcome same = shell("v=2; " + line);
  BOOST_TEST(same.status == 0, same.out);
  BOOST_TEST(contains(same.err, "compared as rates: each figure is for 1 s of one host"));
  const Outcome slower = shell("v=3; " + line);
  BOOST_TEST(slower.status == 1);
  BOOST_TEST((contains(slower.out, "3 base runs and 3 new runs") && contains(slower.out, "+20.00")),
             slower.out);
}

BOOST_AUTO_TEST_CASE(a_partial_result_is_an_error_and_never_a_smaller_total) {
  run("pipex export -o $DB", profile());
  for (const char* fault :
       {"32 ARRAY.JOIN", "5 ARRAY.JOIN", "9999 ARRAY.JOIN", "9999 groupArray", "3 groupArray",
        "9999 '\\* FROM.*stacks'", "3 '\\* FROM.*frames'", "refuse ARRAY.JOIN", "1 version"})
    BOOST_TEST(refusal("pipex report " + url_behind(fault)).starts_with("clickhouse://"), fault);
  BOOST_TEST(
      contains(refusal("CLICKHOUSE_USER=careless pipex report $DB"), "the server answered 500"));
}

BOOST_AUTO_TEST_CASE(many_stacks_go_there_and_back_within_the_least_memory) {
  run(R"(awk 'BEGIN { for (i = 0; i < 20000; ++i) printf "main;f%0200d;g%d %d\n", i, i % 99, i + 1 }' >many)");
  run("pipex export many -o $DB --memory-limit 32M");
  const std::string sums =
      " --format folded | awk '{ sum[$1] += $2 } END { for (s in sum) print s, sum[s] }' | sort | "
      "cksum";
  BOOST_TEST(run("pipex export $DB --memory-limit 32M" + sums) == run("pipex export many" + sums));
}

BOOST_AUTO_TEST_CASE(a_database_of_version_1_opens_and_a_newer_one_is_refused) {
  const std::string queries = read(PIPEX_SUPPORT_DIR "/store_version_1.sql");
  for (const std::string_view query : formats::split(queries, ";")) sql(std::string(query));
  BOOST_TEST(table("$DB --where service=api --no-children -g folded -F period,sample -s "
                   "label.host,comm,dso,sym,srcline",
                   "") == "3000 3 web1 app app [.] parse parse.c:21; 100.00% parse;main");
  run("pipex export -o $DB", busy(1, 1));
  BOOST_TEST(stored() == "1000000 main;draw; 1003000 main;parse");
  sql("INSERT INTO profiles.schema_version VALUES (2)");
  write("in", profile());
  for (const char* line : {"report $DB", "export in -o $DB", "record -o $DB touch ran"})
    BOOST_TEST(contains(refusal(std::string("pipex ") + line),
                        "has schema version 2, and this pipex knows only version 1"));
}

BOOST_AUTO_TEST_CASE(the_password_comes_from_the_environment_or_a_file_also_over_tls) {
  run("pipex export -o $DB", busy(1, 1));
  run("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test "
      "-addext subjectAltName=IP:127.0.0.1 -keyout key -out certificate 2>/dev/null");
  const std::string line =
      fmt::format(" pipex export --format folded clickhouses://guarded@127.0.0.1:{}/profiles",
                  proxy("none none key certificate"));
  write("password", "open sesame\r\n");
  const std::string trusting = "SSL_CERT_FILE=certificate ";
  for (const char* password :
       {"CLICKHOUSE_PASSWORD='open sesame'", "CLICKHOUSE_PASSWORD_FILE=password"})
    BOOST_TEST(contains(run(fmt::format("{}{}{}", trusting, password, line)), "main;parse"));
  const std::string wrong = refusal(trusting + "CLICKHOUSE_PASSWORD=guess" + line);
  BOOST_TEST((contains(wrong, "refuses the user 'guarded'") && !contains(wrong, "guess")), wrong);
  BOOST_TEST(contains(refusal("CLICKHOUSE_PASSWORD_FILE=password" + line), "certificate"));
  BOOST_TEST(contains(refusal("CLICKHOUSE_PASSWORD_FILE=none" + line), "cannot read"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
