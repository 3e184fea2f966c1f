#include "pipeline/recording/block_inflater.h"

#include "test/support/checks.h"

namespace pipex::test {

BOOST_AUTO_TEST_SUITE(block_inflater_test)

BOOST_AUTO_TEST_CASE(blocks_come_out_whole_and_apart_however_far_a_worker_is_ahead) {
  for (const unsigned jobs : {1U, 4U}) {
    pipeline::MemoryBudget budget(kGiB);
    pipeline::ChunkPool pool(budget, 8 * kKiB);
    pipeline::WorkerPool workers(jobs);
    const std::vector<std::string> texts{noise(20'000), "short", std::string(8 * kKiB, 'x'),
                                         noise(9)};
    std::vector<Buffer> blocks(texts.size());
    formats::ZstdEncoder encoder(1, 4 * kMiB);
    pipeline::BlockInflater inflater(budget, pool, &workers, 32 * kKiB);
    for (std::size_t i = 0; i < texts.size(); ++i) {
      encoder.encode(formats::as_bytes(texts[i]), blocks[i]);
      inflater.add(nullptr, blocks[i]);
    }
    const Buffer damaged = buffer_of("not a block of any stream");
    inflater.add(nullptr, damaged);
    std::string inflated;
    const auto gather = [&inflated](const pipeline::Piece& piece) {
      inflated += string_of(piece.bytes);
    };
    for (const std::string& text : texts) {
      inflated.clear();
      inflater.take_block(gather);
      BOOST_TEST((inflated == text));
    }
    BOOST_CHECK_THROW(inflater.take_block(gather), formats::UnusableFile);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
