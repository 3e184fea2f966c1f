#include "pipeline/core/chunk.h"

#include <boost/test/unit_test.hpp>

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(chunk_test)

using pipeline::ChunkPool;
using pipeline::Owner;

BOOST_AUTO_TEST_CASE(a_released_chunk_is_used_again_and_a_held_one_is_not) {
  pipeline::MemoryBudget budget(32 * kMiB);
  ChunkPool pool(budget, 4096);
  auto first = pool.acquire();
  const pipeline::Chunk* released = first.get();
  const auto second = pool.acquire();
  BOOST_TEST(second.get() != released);
  BOOST_TEST(second->bytes().size() == 4096U);
  first.reset();
  BOOST_TEST(budget.used(Owner::input) == 2 * second->footprint());
  BOOST_TEST(pool.acquire()->shared_from_this().get() == released);
}

BOOST_AUTO_TEST_CASE(the_pool_keeps_only_a_few_and_chunks_may_outlive_it) {
  pipeline::MemoryBudget budget(32 * kMiB);
  pipeline::ChunkRef last;
  {
    ChunkPool pool(budget);
    std::vector<pipeline::ChunkRef> held(40);
    for (auto& chunk : held) chunk = pool.acquire();
    BOOST_TEST(budget.used(Owner::input) >= 10 * kMiB);
    last = held[0];
    held.clear();
    BOOST_TEST(budget.used(Owner::input) < 2 * kMiB);
  }
  BOOST_TEST(budget.used(Owner::input) == last->footprint());
  last.reset();
  BOOST_TEST(budget.used(Owner::input) == 0U);
}

BOOST_AUTO_TEST_CASE(spare_chunks_are_freed_once_they_are_no_longer_needed) {
  pipeline::MemoryBudget budget(32 * kMiB);
  ChunkPool pool(budget, 4096);
  const u64 footprint = pool.acquire()->footprint();
  const auto kept_after = [&](std::size_t rounds, std::size_t held_at_once) {
    for (std::size_t round = 0; round < rounds; ++round) {
      std::vector<pipeline::ChunkRef> held(held_at_once);
      for (auto& chunk : held) chunk = pool.acquire();
    }
    return budget.used(Owner::input) / footprint;
  };
  BOOST_TEST(kept_after(1, 40) == 40U);
  BOOST_TEST(kept_after(ChunkPool::kReusesBetweenChecks / 4, 4) == 40U);
  BOOST_TEST(kept_after(ChunkPool::kReusesBetweenChecks / 4, 4) == 4U);
}

BOOST_AUTO_TEST_CASE(pieces_know_their_place_in_the_input_across_chunks) {
  pipeline::MemoryBudget budget(32 * kMiB);
  ChunkPool pool(budget, 116);
  pipeline::ChunkFiller filler(pool, 16);
  BOOST_TEST(filler.room(10).size() == 100U);
  const auto first = filler.cut(60);
  BOOST_TEST(filler.room(40).size() == 40U);
  const auto second = filler.cut(30);
  filler.room(11);
  const auto third = filler.cut(5);
  BOOST_TEST((first.chunk == second.chunk && second.chunk != third.chunk));
  BOOST_TEST(second.chunk->offset_of(second.bytes.data()) == 76U);
  BOOST_TEST(third.chunk->offset_of(third.bytes.data()) == 106U);
  BOOST_TEST(filler.offset() == 111U);
}

BOOST_AUTO_TEST_CASE(a_piece_is_aligned_in_memory_as_it_is_in_the_input) {
  pipeline::MemoryBudget budget(32 * kMiB);
  ChunkPool pool(budget, 200);
  pipeline::ChunkFiller filler(pool, 8);
  std::vector<pipeline::Piece> pieces;
  for (int i = 0; i < 20; ++i) {
    const u64 offset = filler.offset();
    BOOST_TEST(filler.room(137).size() >= 137U);
    pieces.push_back(filler.cut(137));
    BOOST_TEST(reinterpret_cast<std::uintptr_t>(pieces.back().bytes.data()) % 64 == offset % 64);
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
