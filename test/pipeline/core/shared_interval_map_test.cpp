#include "pipeline/core/shared_interval_map.h"

#include <fmt/core.h>
#include <boost/icl/split_interval_map.hpp>

#include "test/support/checks.h"

namespace pipex::test {

BOOST_AUTO_TEST_SUITE(shared_interval_map_test)

namespace {
struct Painted {
  u64 start, end, colour;
  void move_start_to(u64 address) { start = address; }
};
using SharedPaint = pipeline::SharedIntervalMap<Painted>;

using PlainPaint = boost::icl::split_interval_map<u64, u64, boost::icl::partial_enricher>;

std::string paint_of(const PlainPaint& map) {
  std::string text;
  for (const auto& [range, colour] : map)
    text += fmt::format("{}-{}:{} ", range.lower(), range.upper(), colour);
  return text;
}

std::string paint_of(const SharedPaint& map) {
  std::string text;
  for (const Painted* range = map.at_or_after(0); range != nullptr;
       range = map.at_or_after(range->end))
    text += fmt::format("{}-{}:{} ", range->start, range->end, range->colour);
  return text;
}
}  // namespace

BOOST_AUTO_TEST_CASE(a_change_does_not_show_through_a_copy) {
  pipeline::MemoryBudget budget(kGiB);
  SharedPaint map(budget, pipeline::Owner::processes);
  map.insert({10, 40, 1});
  const SharedPaint snapshot = map;
  map.insert({20, 30, 2});
  map.at(35).colour = 3;
  map.erase(0, 15);
  BOOST_TEST(paint_of(map) == "15-20:1 20-30:2 30-40:3 ");
  BOOST_TEST(paint_of(snapshot) == "10-40:1 ");
  BOOST_TEST(map.before(30)->colour == 2U);
  BOOST_TEST(map.find(14) == nullptr);
}

BOOST_AUTO_TEST_CASE(a_changed_copy_costs_only_a_path) {
  pipeline::MemoryBudget budget(kGiB);
  {
    SharedPaint parent(budget, pipeline::Owner::processes);
    for (u64 i = 0; i < 4095; ++i) parent.insert({2 * i, 2 * i + 1, i});
    const u64 node = budget.used(pipeline::Owner::processes) / 4095;
    SharedPaint child = parent;
    BOOST_TEST(budget.used(pipeline::Owner::processes) == 4095 * node);
    child.insert({1, 2, 0});
    BOOST_TEST(budget.used(pipeline::Owner::processes) == (4095 + 12 + 1) * node);
  }
  BOOST_TEST(budget.used(pipeline::Owner::processes) == 0U);
}

BOOST_AUTO_TEST_CASE(random_changes_to_random_copies_agree_with_plain_maps) {
  pipeline::MemoryBudget budget(kGiB);
  std::vector<SharedPaint> shared(4, SharedPaint(budget, pipeline::Owner::processes));
  std::vector<PlainPaint> plain(4);
  std::mt19937 random(1);
  for (u64 step = 0; step < 3000; ++step) {
    const std::size_t which = random() % 4;
    const u64 start = random() % 500;
    const u64 end = start + 1 + random() % (step % 50 == 0 ? 100 : 6);
    if (step % 97 == 0) {
      shared[which] = shared[(which + 1) % 4];
      plain[which] = plain[(which + 1) % 4];
    } else if (step % 5 == 0) {
      shared[which].erase(start, end);
      plain[which].erase(PlainPaint::interval_type::right_open(start, end));
    } else {
      shared[which].insert({start, end, step});
      plain[which].set({PlainPaint::interval_type::right_open(start, end), step});
    }
    if (step % 100 != 99) continue;
    for (std::size_t i = 0; i < 4; ++i) {
      BOOST_REQUIRE_EQUAL(paint_of(shared[i]), paint_of(plain[i]));
      BOOST_REQUIRE_EQUAL(shared[i].size(), plain[i].iterative_size());
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
