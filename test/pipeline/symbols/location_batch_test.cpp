#include "pipeline/symbols/location_batch.h"

#include "test/support/checks.h"
#include "test/support/stage_test.h"

namespace pipex::test {

BOOST_FIXTURE_TEST_SUITE(location_batch_test, StageTest)

BOOST_AUTO_TEST_CASE(known_and_new_offsets_get_the_locations_that_they_would_one_by_one) {
  const Binary a = library("a.so", {"first", "second"});
  formats::MmapRecord record;
  record.path = a.path;
  const auto dso = context.dsos.of_map(record, -1);
  const auto offset_of = [&a](const char* name) {
    return a.symbols.at(name) - a.code_address + a.code_offset;
  };
  const pipeline::LocationId known = context.locations.in_dso(*dso, offset_of("second"), nullptr);

  pipeline::LocationBatch batch(context.locations, context.dso_reader, budget);
  std::array<pipeline::LocationId, 4> results{};
  batch.add(*dso, offset_of("first") + 2, nullptr, results[0]);
  batch.add(*dso, offset_of("second"), nullptr, results[1]);
  batch.add(*dso, offset_of("first"), nullptr, results[2]);
  batch.add(*dso, offset_of("first") + 2, nullptr, results[3]);
  BOOST_TEST(batch.finish());
  BOOST_TEST(known == 1U);
  BOOST_TEST(spaced(results) == "3 1 2 3");
  BOOST_TEST(context.locations.text(context.locations[3].function) == "first");
  BOOST_TEST(context.locations[3].function_offset == 2U);
}

BOOST_AUTO_TEST_CASE(it_stops_naming_when_the_locations_outgrow_their_share) {
  formats::MmapRecord record;
  record.path = "[vsyscall]";
  const auto dso = context.dsos.of_map(record, -1);
  pipeline::LocationBatch batch(context.locations, context.dso_reader, budget);
  std::vector<pipeline::LocationId> results(60'000);
  for (u64 offset = 0; offset < results.size(); ++offset)
    batch.add(*dso, offset, nullptr, results[offset]);
  BOOST_TEST(!batch.finish());
  BOOST_TEST(context.locations.size() < 40'000U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
