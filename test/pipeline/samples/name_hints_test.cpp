#include "pipeline/samples/name_hints.h"

#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(name_hints_test, Example)

namespace {
std::string hint_for(const std::string& pattern, std::initializer_list<std::string_view> names) {
  pipeline::NameHints hints;
  hints.expect(pipeline::NameHints::Flag::focus, {pattern});
  for (const std::string_view name : names) hints.note(pipeline::NameHints::Flag::focus, name);
  const std::string warning = hints.warnings().at(0);
  return warning.substr(std::min(warning.find("; "), warning.size() - 2) + 2);
}
}  // namespace

BOOST_AUTO_TEST_CASE(the_fewest_edits_come_first_and_then_the_shortest_name) {
  BOOST_TEST(hint_for("prase", {"draw", "pause", "json::parse_all", "parse", "erase", "pr_se_x"}) ==
             "the nearest names are 'erase', 'parse', 'pr_se_x'");
  BOOST_TEST(hint_for("PAINT", {"point", "ui::paint"}) ==
             "the nearest names are 'ui::paint', 'point'");
  BOOST_TEST(hint_for("^alloc$|zzzzz.*", {"malloc", "draw"}) == "the nearest name is 'malloc'");
  BOOST_TEST(hint_for("abcd", {"abxy"}) == "");
  BOOST_TEST(hint_for("srot", {"sort<int>", "sort<char>"}) == "the nearest name is 'sort'");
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
                                    "' matches nothing; the nearest name is '" + nearest + "'"),
                 said);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_flag_that_matches_in_any_input_gets_no_hint) {
  write("one", "main;draw 1\n");
  write("two", "main;parse 1\n");
  BOOST_TEST(!contains(shell("pipex report one two --focus parse").err, "--focus"));
}

BOOST_AUTO_TEST_CASE(each_value_is_judged_alone_and_the_message_says_what_was_searched) {
  write("in", "main;std::sort<int> 1\nmain;parse 1\n");
  const auto said = [this](const std::string& flags) {
    return shell("pipex export --format folded in " + flags + " 2>&1 | grep -o -- '--.*'").out;
  };
  BOOST_TEST(said("--focus sort --focus prase") ==
             "--focus 'prase' matches nothing; the nearest name is 'parse'\n");
  BOOST_TEST(
      said("-S main") ==
      "--symbols 'main' matches nothing; for a caller or an inlined function, use --focus\n");
  BOOST_TEST(said("-S std::sort") ==
             "--symbols 'std::sort' matches nothing; it is a short name, so add --short-names\n");
  BOOST_TEST(said("--focus sort -S parse")
                 .starts_with("--symbols 'parse' matches nothing that the other flags select;"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
