#include <boost/test/unit_test.hpp>
#include <numeric>

#include "test/support/stage_test.h"

namespace pipex::test {

struct ConverterTest : StageTest {
  // Each run of samples is a batch, and `after_batch` follows it.
  void convert(const StreamBuilder& stream, const std::function<void()>& after_batch) {
    sample_chain.add<stages::Symbolizer>(parts, pipeline::WantedFrames());
    sample_chain.add<Probe>([&](pipeline::SampleBatch& batch) {
      if (batch.samples.empty()) return;
      converter.prepare(batch);
      converter.add(batch);
      after_batch();
    });
    chain.add<stages::ProcessTracker>(parts);
    chain.add<stages::SampleBatcher>(
        parts, stages::SampleBatcher::Options{.holds_no_records = true}, sample_chain);
    feed(stream.pipe());
    converter.forget();
  }
  // A batch for each of these callers.
  StreamBuilder calls_from(std::initializer_list<const char*> callers) {
    const Binary code = library("a.so", {"leaf", "one", "two"});
    StreamBuilder stream({.fields = formats::field::kCallchain});
    for (const char* caller : callers)
      stream.map(code.code()).sample({.ip = code.at("leaf"), .callers = {code.at(caller)}});
    return stream;
  }
  std::string samples_by_caller() {
    const pipeline::Profile& profile = builder.profile();
    std::string text;
    for (u32 id = 0; id < profile.entries.size(); ++id) {
      const pipeline::StackId caller = profile.stacks[profile.entries[id].stack].caller;
      text += profile.texts[profile.frames[profile.stacks[caller].frame].function];
      text += '=' + std::to_string(profile.entries.value(id).samples) + ' ';
    }
    return text;
  }

  pipeline::Selection everything;
  pipeline::ProfileBuilder builder{budget, {.details = pipeline::Detail::stacks}, {}, everything};
  pipeline::SampleConverter converter{{recording, context.trace_text, budget}, builder};
};

BOOST_FIXTURE_TEST_SUITE(sample_converter_test, ConverterTest)

BOOST_AUTO_TEST_CASE(no_sample_is_lost_if_nothing_inserts_the_queued_stacks) {
  convert(calls_from({"one", "two", "one"}), [] {});
  BOOST_TEST(samples_by_caller() == "one=2 two=1 ");
}

// In each new table of locations, the caller gets the same number.
BOOST_AUTO_TEST_CASE(known_callers_are_forgotten_with_their_table_of_locations) {
  convert(calls_from({"one", "two", "one"}), [this] {
    builder.insert_queued();
    context.locations.start_new_table();
  });
  BOOST_TEST(samples_by_caller() == "one=2 two=1 ");
}

BOOST_AUTO_TEST_CASE(the_cache_of_callers_counts_towards_the_budget) {
  u64 charged = 0;
  convert(calls_from({"one"}), [&] { charged = budget.used(pipeline::Owner::caches); });
  BOOST_TEST(charged > budget.quota(pipeline::quotas::kKnownStacks) / 2);
}

BOOST_AUTO_TEST_CASE(a_growing_profile_stays_near_its_quota) {
  StreamBuilder stream({.fields = formats::field::kCallchain});
  const u64 quota = budget.quota(pipeline::quotas::kProfile);
  std::vector<u64> strays(100);
  for (u64 first = 1; first < quota / 20; first += strays.size()) {
    std::iota(strays.begin(), strays.end(), first);
    stream.sample({.ip = 1, .callers = strays});
  }
  convert(stream, [] {});
  BOOST_TEST(builder.profile().shrink_step > 0);
  BOOST_TEST(budget.peak(pipeline::Owner::results) < 2 * quota);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
