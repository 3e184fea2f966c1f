#include "pipeline/tables/call_pairs.h"

#include <fmt/core.h>

#include <boost/test/unit_test.hpp>

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(call_pairs_test)

BOOST_AUTO_TEST_CASE(calls_that_were_pruned_are_listed_as_such) {
  pipeline::Profile profile;
  const pipeline::FrameId frame = profile.frames.intern({.function = profile.texts.intern("work")});
  const u32 label = profile.labels.intern({});
  profile.entries.intern({label, frame, profile.stacks.intern({0, frame})}, {1, 10});
  profile.dropped_callers.intern({label, frame}, {3, 30});
  const pipeline::CallPairs pairs(profile, formats::Pattern::for_search("work"));
  std::string lines;
  for (const pipeline::CallPairs::Key& key : pairs.sorted())
    lines += fmt::format("{} {}{}; ", static_cast<u32>(key.kind), pairs.name(key.other),
                         pairs.weights_of(key).total.period);
  BOOST_TEST(lines == "0 40; 1 [pruned]30; 2 [pruned]30; ");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
