#include "pipeline/samples/name_hints.h"

#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(name_hints_test, Example)

namespace {
std::string hint_for(const std::string& pattern, std::initializer_list<std::string_view> names) {
  pipeline::NameHints hints;
  hints.expect(pipeline::NameHints::Flag::focus, {pattern});
  for (const std::string_view name : names)
    hints.note(pipeline::NameHints::Flag::focus, name, false);
  const std::string warning = hints.warnings().at(0);
  return warning.substr(warning.find("; ") + 2);
}
}  // namespace

BOOST_AUTO_TEST_CASE(the_fewest_edits_come_first_and_then_the_shortest_name) {
  BOOST_TEST(hint_for("prase", {"draw", "pause", "json::parse_all", "parse", "erase", "pr_se_x"}) ==
             "the nearest names are 'erase', 'parse', 'pr_se_x'");
  BOOST_TEST(hint_for("PAINT", {"point", "ui::paint"}) ==
             "the nearest names are 'ui::paint', 'point'");
  BOOST_TEST(hint_for("^alloc$|zzzzz.*", {"malloc", "draw"}) == "the nearest name is 'malloc'");
  BOOST_TEST(hint_for("abcd", {"abxy"}) == "there is no similar name");
}

BOOST_AUTO_TEST_CASE(each_flag_that_selects_by_name_offers_the_nearest) {
  write("in", profile());
  run("pipex export in -o in.pb.gz");
  for (const std::string input : {"in", "in.pb.gz"}) {
    for (const auto& [flag, text, nearest] : {std::tuple("focus", "prase", "parse"),
                                              {"root", "darw", "draw"},
                                              {"show", "darw", "draw"},
                                              {"peek", "mian", "main"},
                                              {"symbols", "aloc", "alloc"},
                                              {"symbol-filter", "Alloc", "alloc"},
                                              {"dsos", "libc", "libc.so"},
                                              {"comms", "apps", "app"}}) {
      const std::string said = shell("pipex report " + input + " --" + flag + ' ' + text).err;
      BOOST_TEST(contains(said, std::string("--") + flag + " '" + text +
                                    "' matches nothing; the nearest name is '" + nearest + "'\n"),
                 said);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_flag_that_matches_in_any_input_gets_no_hint) {
  write("one", "main;draw 1\n");
  write("two", "main;parse 1\n");
  BOOST_TEST(!contains(shell("pipex report one two --focus parse").err, "--focus"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
