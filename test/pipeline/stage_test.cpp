#include "test/support/stage_test.h"
#include "test/support/checks.h"

namespace pipex::test {

BOOST_FIXTURE_TEST_SUITE(stage_test, StageTest)

namespace {
template <class Kind, class... Arguments>
std::string refusal_of(pipeline::Chain& chain, Arguments&&... arguments) {
  return thrown_by<std::logic_error>([&] { chain.add<Kind>(arguments...); });
}

void ignore_profile(const pipeline::Profile& /*profile*/, const pipeline::Timeline& /*timeline*/,
                    u64 /*window*/) {}
}  // namespace

BOOST_AUTO_TEST_CASE(a_symbolizer_needs_a_tracker_that_nothing_has_undone) {
  BOOST_TEST(refusal_of<stages::Symbolizer>(chain, parts, stages::Symbolizer::Needs{}) ==
             "the symbolizer needs a process tracker before it");
  chain.add<stages::ProcessTracker>(parts);
  chain.add<stages::OrderedEvents>(parts);
  BOOST_TEST(refusal_of<stages::Symbolizer>(chain, parts, stages::Symbolizer::Needs{}) ==
             "the symbolizer needs a process tracker before it, and after ordering events");
}

BOOST_AUTO_TEST_CASE(a_histogram_cannot_follow_the_injector) {
  chain.add<stages::ProcessTracker>(parts);
  chain.add<stages::Symbolizer>(parts, stages::Symbolizer::Needs{});
  chain.add<stages::BuildIdInjector>(parts, stages::BuildIdInjector::Options{});
  BOOST_TEST(
      refusal_of<stages::Histogram>(chain, parts, stages::Histogram::Options{}, &ignore_profile) ==
      "the histogram needs a symbolizer before it, and after the build-id injector");
}

BOOST_AUTO_TEST_CASE(the_injector_needs_a_tracker_only_to_act_on_use) {
  using Injector = stages::BuildIdInjector;
  BOOST_TEST(refusal_of<Injector>(chain, parts, Injector::Options{}) ==
             "the build-id injector needs a process tracker before it");
  chain.add<Injector>(parts, Injector::Options{.mode = Injector::Mode::maps_for_all});
  BOOST_TEST(trace(StreamBuilder().sample({.time = 5}).pipe()) == "5");
}

BOOST_AUTO_TEST_CASE(a_stage_that_states_no_contract_is_trusted) {
  chain.add<pipeline::Stage>();
  BOOST_TEST(refusal_of<stages::Histogram>(chain, parts, stages::Histogram::Options{},
                                           &ignore_profile) == "nothing was thrown");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
