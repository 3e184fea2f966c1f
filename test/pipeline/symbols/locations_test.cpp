#include <fmt/core.h>

#include <boost/test/unit_test.hpp>

#include "test/support/stage_test.h"

namespace pipex::test {

BOOST_FIXTURE_TEST_SUITE(locations_test, StageTest)

BOOST_AUTO_TEST_CASE(an_offset_is_resolved_once_for_all_processes_and_batches) {
  const Binary a = library("a.so", {"first", "second"});
  constexpr u64 kElsewhere = kBase + (1 << 24);
  StreamBuilder stream;
  stream.map(a.code())
      .map(a.code(8, kElsewhere))
      .sample({.ip = a.at("second")})
      .sample({.ip = a.at("first") + 2});
  stream.build_id("0123456789", "/ends/the/batch");
  stream.sample({.pid = 8, .ip = a.at("second", kElsewhere)})
      .sample({.ip = a.at("first")})
      .sample({.ip = 16});
  std::string seen;
  sample_chain.add<stages::Symbolizer>(parts, pipeline::WantedFrames());
  sample_chain.add<Probe>([&seen](pipeline::SampleBatch& batch) {
    for (const pipeline::Sample& sample : batch.samples) {
      const pipeline::Frame& leaf = batch.leaf_of(sample);
      seen += fmt::format("{}={}+{} ", leaf.location_number, leaf.location->name().text,
                          leaf.location->function_offset);
    }
  });
  feed_samples(stream.pipe());
  BOOST_TEST(seen == "3=second+4 2=first+6 3=second+4 4=first+4 0=+0 ");
}

BOOST_AUTO_TEST_CASE(without_offsets_only_named_addresses_share_a_location) {
  const Binary a = library("a.so", {"first", "second"});
  StreamBuilder stream;
  stream.map(a.code()).map({.start = 1 << 20, .size = 4096, .path = "/no/such/file"});
  for (const u64 ip :
       {a.at("first"), a.at("second"), a.at("first") + 2, u64{1 << 20}, u64{(1 << 20) + 2}}) {
    stream.sample({.ip = ip}).build_id("0123456789", "/ends/the/batch");
  }
  symbols.offsets = false;
  std::string seen;
  sample_chain.add<stages::Symbolizer>(parts, pipeline::WantedFrames());
  sample_chain.add<Probe>([&seen](pipeline::SampleBatch& batch) {
    for (const pipeline::Sample& sample : batch.samples) {
      const pipeline::Frame& leaf = batch.leaf_of(sample);
      seen += fmt::format("{}={}@{} ", leaf.location_number, leaf.location->name().text,
                          leaf.location->offset);
    }
  });
  feed_samples(stream.pipe());
  BOOST_TEST(seen == "2=first@0 3=second@0 2=first@0 4=@0 5=@2 ");
}

BOOST_AUTO_TEST_CASE(a_batch_with_more_new_names_than_the_quota_is_split) {
  constexpr std::size_t kFunctions = 100, kNameBytes = 50'000;
  std::string source;
  for (std::size_t i = 0; i < kFunctions; ++i)
    source += fmt::format("f{}{}: .fill 16\n", i, std::string(kNameBytes, 'x'));
  const Binary a =
      compile("a.so", "first: .fill 16\n" + source, "gcc -x assembler -shared -nostdlib");
  StreamBuilder stream;
  stream.map(a.code());
  for (u64 i = 1; i <= kFunctions; ++i) stream.sample({.ip = a.at("first") + 16 * i});
  std::size_t right = 0;
  sample_chain.add<stages::Symbolizer>(parts, pipeline::WantedFrames());
  sample_chain.add<Probe>([&right](pipeline::SampleBatch& batch) {
    for (const pipeline::Sample& sample : batch.samples)
      right += batch.leaf_of(sample).location->name().text.starts_with(fmt::format("f{}x", right))
                   ? 1
                   : 0;
  });
  feed_samples(stream.pipe());
  BOOST_TEST(right == kFunctions);
  BOOST_TEST(budget.peak(pipeline::Owner::caches) < kFunctions * kNameBytes * 2 / 3);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
