#include "pipeline/core/interval_map.h"

#include "test/support/checks.h"

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(interval_map_test)

namespace {
struct Span {
  u64 start, end;
  u64 offset;  // Of its first byte, in whatever it maps.
  void move_start_to(u64 address) { offset += address - std::exchange(start, address); }
};
using Spans = pipeline::IntervalMap<Span>;

std::string after(const std::vector<Span>& inserted) {
  Spans spans;
  for (const Span& span : inserted) spans.insert(span);
  std::string text;
  for (const Span* at = spans.at_or_after(0); at != nullptr; at = spans.at_or_after(at->end))
    text += '[' + spaced(std::vector{at->start, at->end, at->offset}) + ']';
  return text;
}
}  // namespace

BOOST_AUTO_TEST_CASE(a_new_range_replaces_exactly_what_it_covers) {
  BOOST_TEST(after({{10, 40, 100}, {20, 30, 0}}) == "[10 20 100][20 30 0][30 40 120]");
  BOOST_TEST(after({{10, 20, 100}, {20, 30, 200}, {30, 40, 300}, {15, 35, 0}}) ==
             "[10 15 100][15 35 0][35 40 305]");
  BOOST_TEST(after({{10, 20, 100}, {10, 20, 0}}) == "[10 20 0]");
  BOOST_TEST(after({{10, 20, 100}, {15, 15, 0}, {18, 12, 0}}) == "[10 20 100]");
}

BOOST_AUTO_TEST_CASE(a_range_holds_its_start_but_not_its_end) {
  Spans spans;
  spans.insert({10, 20, 1});
  spans.insert({30, 40, 2});
  BOOST_TEST(spans.find(9) == nullptr);
  BOOST_TEST(spans.find(10)->offset == 1U);
  BOOST_TEST(spans.find(20) == nullptr);
  BOOST_TEST(spans.at(39).offset == 2U);
  BOOST_TEST(spans.before(19) == nullptr);
  BOOST_TEST(spans.before(20)->offset == 1U);
  BOOST_TEST(spans.at_or_after(20)->offset == 2U);
  BOOST_TEST(spans.at_or_after(40) == nullptr);
}

BOOST_AUTO_TEST_CASE(random_changes_agree_with_an_array) {
  std::mt19937 random(1);
  Spans spans;
  std::vector<u64> model(64);
  for (u64 step = 1; step <= 500; ++step) {
    const u64 start = random() % 48;
    const u64 end = start + 1 + random() % 16;
    const bool erases = random() % 4 == 0;
    erases ? spans.erase(start, end) : spans.insert({start, end, 100 * step});
    for (u64 at = start; at < end; ++at) model[at] = erases ? 0 : 100 * step + at - start;
    std::vector<u64> found(64);
    for (u64 at = 0; at < 64; ++at) {
      if (const Span* span = spans.find(at)) found[at] = span->offset + at - span->start;
    }
    BOOST_REQUIRE_MESSAGE(found == model, "step " << step);
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
