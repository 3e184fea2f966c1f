#include <fmt/core.h>

#include "test/support/example.h"

namespace pipex::test {

BOOST_FIXTURE_TEST_SUITE(page_test, Example)

namespace {
// The jq filter of the data in "a.html".
std::string of_page(const Example& example, const std::string& filter) {
  return squeezed(example.run(
      R"(sed -n '/id="data"/,/<\/script>/p' a.html | sed 's/<[^>]*>//' | jq -c ')" + filter + "'"));
}
}  // namespace

BOOST_AUTO_TEST_CASE(the_heading_says_what_is_missing_and_has_no_arguments) {
  StreamBuilder stream = started();
  formats::FieldWriter words = stream.fields().put(u32{2});
  words.put(u32{8}).put_bytes(formats::as_bytes(std::string_view("perf\0\0\0\0", 8)));
  words.put(u32{4}).put_bytes(formats::as_bytes(std::string_view("pw=\0", 4)));
  stream.feature(formats::feature::kCommandLine, words)
      .sample(in("main;parse", 3))
      .sample(in("main"));
  run("pipex export -o a.html --focus parse", stream.pipe());
  BOOST_TEST(!contains(read("a.html"), "pw="));
  BOOST_TEST(
      of_page(*this, "[.title, .unit, .notes]") ==
      R"(["Profile of app","ns",["The selected samples are 75.00% of the profile; percentages are relative to them."]])");
}

BOOST_AUTO_TEST_CASE(commands_and_threads_are_choices_and_the_lightest_are_summed) {
  StreamBuilder stream = started();
  for (i32 pid = 100; pid < 143; ++pid) {
    StreamBuilder::SampleFields sample = in("main", static_cast<u64>(pid));
    sample.pid = pid;
    stream.fork(pid, 7).comm(pid, pid % 2 == 0 ? "even" : "odd").sample(sample);
  }
  run("pipex export -o a.html", stream.pipe());
  BOOST_TEST(
      of_page(*this, "[.views[0,1,2,3,-1] | [.kind, .name, .samples]]") ==
      R"([["all","",43],["command","even",22],["command","odd",21],["thread","even 142",1],["thread","3 others",3]])");
}

BOOST_AUTO_TEST_CASE(a_large_profile_stays_small_and_loses_no_weight) {
  std::string stacks;
  for (int line = 0; line < 20000; ++line)
    stacks += fmt::format("app;main;part{};{}<{}> {}\n", line % 7, std::string(200, 'f'), line,
                          1 + line % 5);
  write("in", stacks);
  for (const char* command : {"diff in in", "export in"}) {
    run(fmt::format("pipex {} -o a.html", command));
    BOOST_TEST(read("a.html").size() < 3'000'000U);
  }
  // Each row is a name, samples, a total and its own weight.
  BOOST_TEST(
      of_page(
          *this,
          ".views[0] | [.frames[2], ([.rows[range(3; .rows | length; 4)]] | add), .rows[-4]]") ==
      "[60000,60000,1]");
}

BOOST_AUTO_TEST_CASE(flags_that_a_format_cannot_honour_are_refused) {
  BOOST_TEST(refusal("pipex export --format folded --reverse", profile()) ==
             "--title and --reverse are for the formats flamegraph and html");
  BOOST_TEST(refusal("pipex diff a b --title x") ==
             "--title and --reverse are for the formats flamegraph and html");
  BOOST_TEST(refusal("pipex export -o a.svg --source", profile()) ==
             "--source is for the format html");
  BOOST_TEST(refusal("pipex export -o a.html --prefix .", profile()) == "--prefix needs --source");
}

BOOST_AUTO_TEST_CASE(a_lack_of_callers_is_said) {
  write("flat", started().sample(in("main")).pipe());
  BOOST_TEST(contains(run("pipex export flat --format html"), "The samples have no callers"));
  BOOST_TEST(contains(run("pipex diff flat - --format html", profile()),
                      "There are no call stacks on the base"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
