#include "pipeline/samples/selection.h"

#include <boost/test/unit_test.hpp>

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(selection_test)

using pipeline::Selection;

BOOST_AUTO_TEST_CASE(any_one_list_makes_a_selection) {
  BOOST_TEST(Selection().is_everything());
  BOOST_TEST((Selection().has_moment(0, -1) && Selection().has_task(1, 2, "a") &&
              Selection().has_symbol("", "", "")));
  std::array<Selection, 7> each;
  each[0].pids = each[1].tids = {1};
  each[2].comms = each[3].dsos = each[4].symbols = {"a"};
  each[5].cpus = each[6].times = {{1, 2}};
  for (std::size_t i = 0; i < each.size(); ++i) {
    BOOST_TEST(!each[i].is_everything());
    BOOST_TEST(each[i].needs_locations() == (i == 3 || i == 4));
  }
}

BOOST_AUTO_TEST_CASE(ranges_include_both_ends) {
  Selection selection;
  selection.times = {{10, 20}, {.first = 40}};
  selection.cpus = {{2, 3}};
  for (const u64 time : {10, 20, 40, 4000}) BOOST_TEST(selection.has_moment(time, 2));
  for (const u64 time : {9, 21, 39}) BOOST_TEST(!selection.has_moment(time, 2));
  for (const i32 cpu : {-1, 1, 4}) BOOST_TEST(!selection.has_moment(10, cpu));
}

BOOST_AUTO_TEST_CASE(every_list_must_match_and_a_dso_may_by_name_or_path) {
  Selection selection;
  selection.pids = {1};
  selection.tids = {2, 3};
  selection.comms = {"app"};
  selection.dsos = {"a.so", "/lib/b.so"};
  selection.symbols = {"work"};
  BOOST_TEST(selection.has_task(1, 3, "app"));
  BOOST_TEST(!selection.has_task(2, 3, "app"));
  BOOST_TEST(!selection.has_task(1, 1, "app"));
  BOOST_TEST(!selection.has_task(1, 3, "apple"));
  BOOST_TEST(selection.has_symbol("a.so", "/lib/a.so", "work"));
  BOOST_TEST(selection.has_symbol("b.so", "/lib/b.so", "work"));
  BOOST_TEST(!selection.has_symbol("b.so", "/opt/b.so", "work"));
  BOOST_TEST(!selection.has_symbol("a.so", "/lib/a.so", "rest"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
