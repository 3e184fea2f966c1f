#include "pipeline/recording/event_queue.h"

#include <algorithm>
#include <numeric>
#include <random>

#include "test/support/checks.h"

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(event_queue_test)

struct Queued {
  // The events lie in one new chunk, and their sizes number them in order of arrival.
  std::weak_ptr<pipeline::Chunk> push(const std::vector<u64>& given, u64 chunk_size = 8) {
    const auto chunk = std::make_shared<pipeline::Chunk>(budget, chunk_size);
    std::vector<pipeline::Event> events;
    events.reserve(given.size());
    for (const u64 time : given)
      events.push_back({.time = time, .chunk = chunk.get(), .size = count++});
    queue.push(events);
    return chunk;
  }
  pipeline::MemoryBudget budget{32 * kMiB};
  std::vector<u64> times, arrivals;
  u16 count = 0;
  pipeline::EventQueue queue{budget, [this](const pipeline::Batch& batch) {
                               for (const auto& event : batch.events) {
                                 times.push_back(event.time);
                                 arrivals.push_back(event.size);
                               }
                             }};
};

BOOST_FIXTURE_TEST_CASE(events_leave_by_time_up_to_and_including_the_limit, Queued) {
  push({10, 30, 50, 20, 40});
  BOOST_TEST(queue.latest_time() == 50U);
  queue.deliver_up_to(30);
  BOOST_TEST(spaced(times) == "10 20 30");
  BOOST_TEST(!queue.empty());
  queue.deliver_all();
  BOOST_TEST(spaced(times) == "10 20 30 40 50");
  BOOST_TEST(queue.empty());
}

BOOST_FIXTURE_TEST_CASE(an_event_with_no_time_leaves_at_once, Queued) {
  push({10, 0, 20});
  BOOST_TEST(spaced(arrivals) == "1");
}

BOOST_FIXTURE_TEST_CASE(only_an_event_before_one_that_has_left_is_late, Queued) {
  push({20});
  queue.deliver_all();
  push({10, 19, 20, 21, 5});
  BOOST_TEST(queue.late_events() == 3U);
}

BOOST_FIXTURE_TEST_CASE(random_runs_leave_as_a_stable_sort_has_them, Queued) {
  std::mt19937 random(1);
  std::vector<u64> pushed;
  for (int call = 0; call < 40; ++call) {
    std::vector<u64> some(1 + random() % 100);
    for (u64& time : some) time = 1 + random() % 50;
    push(some);
    pushed.insert(pushed.end(), some.begin(), some.end());
  }
  std::vector<u64> wanted(pushed.size());
  std::iota(wanted.begin(), wanted.end(), 0);
  std::ranges::stable_sort(wanted, {}, [&pushed](u64 arrival) { return pushed[arrival]; });
  queue.deliver_all();
  BOOST_TEST((arrivals == wanted));
}

BOOST_FIXTURE_TEST_CASE(a_chunk_lives_until_its_last_event_has_left, Queued) {
  const auto chunk = push({10, 30, 20});
  queue.deliver_up_to(20);
  BOOST_TEST(!chunk.expired());
  queue.deliver_all();
  BOOST_TEST(chunk.expired());
}

BOOST_FIXTURE_TEST_CASE(over_its_share_the_oldest_half_leaves, Queued) {
  const u64 chunk_size = budget.quota(pipeline::quotas::kOrdering) * 2 / 7;
  for (const u64 time : {40, 10, 30}) push({time}, chunk_size);
  BOOST_TEST(!queue.shed_if_over_budget());
  push({20}, chunk_size);
  BOOST_TEST(queue.shed_if_over_budget());
  BOOST_TEST(spaced(times) == "10 20");
}

BOOST_AUTO_TEST_CASE(any_number_of_runs_with_many_ties_merges_as_a_stable_sort) {
  std::mt19937 random(1);
  pipeline::MemoryBudget roomy(kGiB);
  const auto held = std::make_shared<pipeline::Chunk>(roomy, 1);
  for (int runs = 1; runs <= 9; ++runs) {
    std::vector<pipeline::Event> events;
    for (int run = 0; run < runs; ++run) {
      u64 time = 1 + random() % 900;
      for (auto left = random() % 700; left > 0; --left) {
        time += random() % 3;
        events.push_back(
            {.time = time, .chunk = held.get(), .misc = static_cast<u16>(events.size())});
      }
    }
    std::vector<u16> order;
    pipeline::EventQueue merger(roomy, [&order](const pipeline::Batch& batch) {
      for (const pipeline::Event& event : batch.events) order.push_back(event.misc);
    });
    merger.push(events);
    merger.deliver_up_to(500);
    BOOST_TEST(std::ssize(order) ==
               std::ranges::count_if(events, [](const auto& event) { return event.time <= 500; }));
    merger.deliver_all();
    std::ranges::stable_sort(events, {}, &pipeline::Event::time);
    BOOST_TEST(std::ranges::equal(order, events, {}, {}, &pipeline::Event::misc),
               std::to_string(runs) + " runs");
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
