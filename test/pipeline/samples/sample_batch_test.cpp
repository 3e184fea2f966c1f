#include "pipeline/samples/sample_batch.h"

#include "pipeline/symbols/location_table.h"
#include "test/support/checks.h"

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(sample_batch_test)

BOOST_AUTO_TEST_CASE(a_batch_that_waits_for_its_next_use_keeps_no_locations_in_memory) {
  pipeline::MemoryBudget budget(kGiB);
  pipeline::SampleBatch batch(budget);
  batch.locations = std::make_shared<pipeline::LocationTable>(budget, 1);
  const std::weak_ptr table = batch.locations;
  batch.clear();
  BOOST_TEST(table.expired());
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
