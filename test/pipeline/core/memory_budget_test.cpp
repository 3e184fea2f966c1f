#include "pipeline/core/memory_budget.h"

#include "test/support/checks.h"

namespace pipex::test {

BOOST_AUTO_TEST_SUITE(memory_budget_test)

using pipeline::Charge;
using pipeline::MemoryBudget;
using pipeline::Owner;

BOOST_AUTO_TEST_CASE(shares_are_of_what_is_usable_up_to_their_caps) {
  const MemoryBudget budget(64 * kMiB);
  BOOST_TEST(budget.usable() == 52 * kMiB);
  BOOST_TEST(budget.quota({25}) == 13 * kMiB);
  BOOST_TEST(budget.quota({25, kMiB}) == kMiB);
}

BOOST_AUTO_TEST_CASE(a_charge_counts_while_it_lives_and_its_peak_stays) {
  MemoryBudget budget(64 * kMiB);
  {
    Charge charge(budget, Owner::caches, 2 * kMiB);
    charge.add(kMiB);
    BOOST_TEST(budget.available() == 49 * kMiB);
  }
  BOOST_TEST(budget.used(Owner::caches) == 0U);
  BOOST_TEST(budget.peak(Owner::caches) == 3 * kMiB);
}

BOOST_AUTO_TEST_CASE(evictors_are_asked_in_turn_until_there_is_room_and_only_while_they_live) {
  MemoryBudget budget(64 * kMiB);
  Charge first(budget, Owner::dsos, 20 * kMiB);
  Charge second(budget, Owner::dsos, 20 * kMiB);
  const MemoryBudget::Evictor of_first(budget, [&first](u64) { first.set(0); });
  {
    const MemoryBudget::Evictor of_second(budget, [&second](u64) { second.set(0); });
    BOOST_TEST(budget.make_room(30 * kMiB));
    BOOST_TEST(second.bytes() == 20 * kMiB);
    BOOST_TEST(budget.make_room(40 * kMiB));
    BOOST_TEST(second.bytes() == 0U);
  }
  first.set(20 * kMiB);
  second.set(20 * kMiB);
  BOOST_TEST(!budget.make_room(40 * kMiB));
  BOOST_TEST(budget.used(Owner::dsos) == 20 * kMiB);
}

BOOST_AUTO_TEST_CASE(what_cannot_be_evicted_is_refused_with_its_size) {
  MemoryBudget budget(64 * kMiB);
  const Charge maps(budget, Owner::processes, 60 * kMiB);
  BOOST_TEST(
      thrown_by<std::runtime_error>([&budget] { budget.enforce_limit(); }) ==
      "live processes, their maps and the files that the recording names need 60 MiB, too much for "
      "a --memory-limit of 64 MiB; raise it to 176M, which has room for twice as many");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
