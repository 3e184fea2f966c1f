#include "pipeline/symbols/dso_cache.h"

#include <thread>

#include "test/support/checks.h"

namespace pipex::test {

BOOST_AUTO_TEST_SUITE(dso_cache_test)

namespace {
std::shared_ptr<pipeline::Dso> loaded_dso(pipeline::DsoCache& cache, std::string_view path) {
  formats::MmapRecord record;
  record.path = path;
  auto dso = cache.of_map(record, -1);
  cache.touch(*dso);
  return dso;
}
}  // namespace

BOOST_AUTO_TEST_CASE(each_cache_of_a_budget_evicts_also_after_another_has_gone) {
  pipeline::MemoryBudget budget(32 * kMiB);
  pipeline::DsoCache first(budget);
  const auto ours = loaded_dso(first, "/first");
  {
    pipeline::DsoCache second(budget);
    const auto theirs = loaded_dso(second, "/second");
    budget.make_room(kGiB);
    BOOST_TEST((ours->was_evicted && theirs->was_evicted));
  }
  first.touch(*ours);
  budget.make_room(kGiB);
  BOOST_TEST(first.counts().evicted == 2U);
  BOOST_TEST(first.counts().reloaded == 1U);
}

BOOST_AUTO_TEST_CASE(another_thread_evicts_only_once_the_user_has_let_go_of_the_lock) {
  pipeline::MemoryBudget budget(32 * kMiB);
  pipeline::DsoCache cache(budget);
  auto lock = budget.lock_evictable();
  const auto dso = loaded_dso(cache, "/busy");
  std::thread other([&budget] { budget.make_room(kGiB); });
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  BOOST_TEST(dso->is_resident);
  lock.unlock();
  other.join();
  BOOST_TEST(!dso->is_resident);
}

BOOST_AUTO_TEST_CASE(one_version_of_a_file_is_one_dso) {
  pipeline::MemoryBudget budget(32 * kMiB);
  pipeline::DsoCache cache(budget);
  formats::MmapRecord record;
  record.path = "/app";
  const auto first = cache.of_map(record, -1);
  record.start = 0x5000;
  BOOST_TEST(cache.of_map(record, -1) == first);
  BOOST_TEST((first->start == 0 && first->latest_start == 0x5000));
  BOOST_TEST(cache.of_map(record, 12) != first);
  record.identity.inode = 9;
  BOOST_TEST(cache.of_map(record, -1) != first);
  BOOST_TEST(cache.size() == 3U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
