#include "pipeline/views/top/live_screen.h"
#include <boost/test/unit_test.hpp>
#include "formats/text/lines.h"
#include "test/support/example.h"

namespace pipex::test {
namespace {
using pipeline::LiveScreen;
using pipeline::LiveTable;

std::shared_ptr<LiveTable> live_table_of(
    const std::vector<std::pair<std::string, double>>& functions) {
  auto table = std::make_shared<LiveTable>();
  for (const auto& [name, weight] : functions) {
    table->functions.intern({table->texts.intern(name), table->texts.intern("app")},
                            {weight, weight});
    table->weight += weight;
  }
  return table;
}

// The names in the rows, with a star before the picked one.
std::string names_on(LiveScreen& screen, pipeline::Terminal::Size size = {10, 80}) {
  std::string names;
  for (const auto& line : screen.lines(size)) {
    if (!contains(line.text, "%  app")) continue;
    names += line.style == pipeline::Terminal::Style::inverse ? "*" : "";
    names += std::string(formats::split(line.text, " ").back()) + ' ';
  }
  return names;
}
}  // namespace

BOOST_AUTO_TEST_SUITE(live_screen_test)

BOOST_AUTO_TEST_CASE(the_pick_follows_its_function_and_stays_in_sight) {
  LiveScreen screen(false, 100);
  screen.take(live_table_of({{"a", 3}, {"b", 2}, {"c", 1}}));
  screen.press("down");
  screen.take(live_table_of({{"a", 3}, {"b", 1}, {"c", 2}}));
  BOOST_TEST(names_on(screen) == "a c *b ");
  BOOST_TEST(names_on(screen, {5, 80}) == "c *b ");
  screen.press("page-up");
  BOOST_TEST(names_on(screen, {5, 80}) == "*a c ");
}

BOOST_AUTO_TEST_CASE(a_pause_keeps_the_table_and_its_end_shows_the_latest) {
  LiveScreen screen(false, 100);
  screen.take(live_table_of({{"old", 1}}));
  screen.press("p");
  screen.take(live_table_of({{"new", 1}}));
  BOOST_TEST(names_on(screen) == "*old ");
  screen.press("p");
  BOOST_TEST(names_on(screen) == "*new ");
}

BOOST_AUTO_TEST_CASE(a_filter_takes_q_as_a_letter_and_a_broken_pattern_as_text) {
  LiveScreen screen(false, 100);
  screen.take(live_table_of({{"Quick", 3}, {"operator()", 2}, {"slow", 1}}));
  BOOST_TEST((screen.press("/") && screen.press("q")));
  BOOST_TEST(names_on(screen) == "*Quick ");
  for (const char* key : {"backspace", "(", "enter"}) screen.press(key);
  BOOST_TEST(names_on(screen) == "*operator() ");
  BOOST_TEST(!screen.press("q"));
}

BOOST_AUTO_TEST_CASE(a_name_cannot_steer_the_terminal_and_any_size_works) {
  LiveScreen screen(false, 100);
  screen.take(live_table_of({{"a\x1b[2Jb", 1}}));
  BOOST_TEST(names_on(screen) == "*a\\x1b[2Jb ");
  screen.press("enter");
  BOOST_TEST(!screen.lines({1, 1}).empty());
}

BOOST_AUTO_TEST_CASE(the_heaviest_caller_comes_first) {
  const auto table = live_table_of({{"leaf", 8}, {"light", 1}, {"heavy", 1}});
  table->calls.intern({.callee = 0, .caller = 1}, 2);
  table->calls.intern({.callee = 0, .caller = 2}, 6);
  LiveScreen screen(false, 100);
  screen.take(table);
  screen.press("enter");
  std::string text;
  for (const auto& line : screen.lines({20, 80})) text += line.text + '\n';
  BOOST_TEST(contains(text, "Callers of leaf\n 60.00%  heavy\n 20.00%  light\n"), text);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
