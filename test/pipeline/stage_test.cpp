#include "test/support/stage_test.h"
#include "test/support/checks.h"

namespace pipex::test {

BOOST_FIXTURE_TEST_SUITE(stage_test, StageTest)

namespace {
template <class Kind, class... Arguments>
std::string refusal_of(pipeline::Chain& chain, Arguments&&... arguments) {
  return thrown_by<std::logic_error>([&] { chain.add<Kind>(arguments...); });
}
}  // namespace

BOOST_AUTO_TEST_CASE(a_batcher_needs_a_tracker_that_nothing_has_undone) {
  const auto batcher_refusal = [this] {
    return refusal_of<stages::SampleBatcher>(chain, parts, stages::SampleBatcher::Options(),
                                             sample_chain);
  };
  BOOST_TEST(batcher_refusal() == "the sample batcher must follow a process tracker");
  chain.add<stages::ProcessTracker>(parts);
  chain.add<pipeline::Stage>();
  BOOST_TEST(batcher_refusal() == "nothing was thrown");
  chain.add<stages::OrderedEvents>(parts);
  BOOST_TEST(batcher_refusal() == "the sample batcher must follow a process tracker");
}

BOOST_AUTO_TEST_CASE(the_injector_needs_a_tracker_only_to_act_on_use) {
  using Injector = stages::BuildIdInjector;
  BOOST_TEST(refusal_of<Injector>(chain, parts, Injector::Options{}) ==
             "the build-id injector must follow a process tracker");
  chain.add<Injector>(parts, Injector::Options{.mode = Injector::Mode::maps_for_all});
  BOOST_TEST(trace(StreamBuilder().sample({.time = 5}).pipe()) == "5");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
