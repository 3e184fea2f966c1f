#include "pipeline/store/store_url.h"

#include "cli/store_flags.h"
#include "test/support/checks.h"
#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(store_url_test, Example)

BOOST_AUTO_TEST_CASE(a_url_names_a_server_a_database_and_labels) {
  const pipeline::StoreUrl url("clickhouses://a%40b@[::1]/my-db?service=a%26b&x=1+2=%zz");
  BOOST_TEST(url.server + ' ' + url.user + ' ' + url.database == "https://[::1]:8443/ a@b my-db");
  BOOST_TEST(url.query.at(0).value + ' ' + url.query.at(1).value == "a&b 1+2=%zz");
  BOOST_TEST(pipeline::StoreUrl("clickhouse://db/p").server == "http://db:8123/");
}

BOOST_AUTO_TEST_CASE(a_wrong_url_is_refused_and_a_password_is_never_repeated) {
  for (const char* line :
       {"report clickhouse://me:secret@db/p", "report -i 'clickhouse://db/p?password=secret'",
        "export -i in -o clickhouse://me:se/cret@db/p",
        "record -o clickhouse://me:secret@db/p true"}) {
    write("in", profile());
    const std::string message = refusal(std::string("pipex ") + line);
    BOOST_TEST((contains(message, "CLICKHOUSE_PASSWORD") && !contains(message, "cret")), message);
  }
  for (const char* url : {"clickhouse://db", "'clickhouse://db/a`b'"})
    BOOST_TEST(refusal(std::string("pipex report ") + url).starts_with("a ClickHouse URL is"));
  BOOST_TEST(contains(refusal("pipex report clickhouse://db/p?a"), "not KEY=VALUE"));
  BOOST_TEST(contains(refusal("pipex script -i clickhouse://me:secret@db/p"),
                      "only report, export and diff"));
}

BOOST_AUTO_TEST_CASE(the_password_of_a_mistyped_url_is_hidden) {
  write("in", profile());
  BOOST_TEST(refusal("pipex report http://me:se/cret@db:8123/p") ==
             "cannot open http://me:***@db:8123/p: a URL must start with clickhouse:// or "
             "clickhouses://");
  for (const char* line : {"diff in https://me:5813@db/p", "script -i 'ch://db?password=5813'",
                           "export in --format folded -o clickhous://:x5813@db/p"}) {
    const std::string message = refusal(std::string("pipex ") + line);
    BOOST_TEST((contains(message, "***") && !contains(message, "5813")), message);
  }
  for (const std::string url : {"http://db:8123/p?by=a@b", "http://[::1]:8123/p?by=a@b"})
    BOOST_TEST(contains(refusal("pipex report '" + url + "'"), url));
}

BOOST_AUTO_TEST_CASE(flags_that_do_not_fit_are_refused) {
  write("in", profile());
  BOOST_TEST(contains(refusal("pipex report in --since 1h"), "select from ClickHouse"));
  BOOST_TEST(contains(refusal("pipex export in -o a.svg --queue-limit 1M"), "ClickHouse URL"));
  BOOST_TEST(
      contains(refusal("pipex export in -o clickhouse://db/p --format folded"), "are for files"));
  BOOST_TEST(refusal("pipex export in -o clickhouse://db/p?a=1 --label a=2") ==
             "the label 'a' is given twice");
  BOOST_TEST(
      contains(refusal("pipex export in -o clickhouse://db/p --label since=2"), "choose another"));
}

BOOST_AUTO_TEST_CASE(a_moment_is_a_time_or_a_duration_before_now) {
  BOOST_TEST(cli::parse_moment("2023-11-14T22:13:20Z") == 1'700'000'000U);
  BOOST_TEST(cli::parse_moment("@5") == 5U);
  BOOST_TEST(static_cast<u64>(std::time(nullptr)) - cli::parse_moment("2d") - 172'799 < 5U);
  BOOST_TEST(contains(refusal("pipex report --until 12"), "neither a duration"));
  BOOST_TEST(cli::parse_moment("2024-02-29T00:00Z") == 1'709'164'800U);
  BOOST_TEST(contains(refusal("pipex report --since 2026-02-29"), "its month does not have"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
