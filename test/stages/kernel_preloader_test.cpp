#include "stages/kernel_preloader.h"

#include "test/support/stage_test.h"

namespace pipex::test {

BOOST_FIXTURE_TEST_SUITE(kernel_preloader_test, StageTest)

BOOST_AUTO_TEST_CASE(kallsyms_is_charged_from_the_kernels_map_on_if_there_are_workers_and_room) {
  write("kallsyms", "ffffffff81000000 T _text\nffffffff81000040 T schedule\n");
  write("stream", StreamBuilder().kernel(0xffffffff81000000, 0x1000).pipe());
  symbols.kallsyms = "kallsyms";
  const auto preloaded_mib = [&](u64 limit, unsigned jobs) {
    pipeline::MemoryBudget own_budget(limit);
    pipeline::WorkerPool own_workers(jobs);
    pipeline::Recording own_recording(own_budget);
    pipeline::Context own({own_budget, messages, own_workers}, own_recording, symbols);
    pipeline::Chain own_chain;
    own_chain.add<stages::ProcessTracker>(stages::StageParts(own));
    own_chain.add<stages::KernelPreloader>(stages::StageParts(own));
    pipeline::read_recording(pipeline::Input::open("stream"), own.services, own_recording,
                             own_chain.head());
    const u64 charged = own_budget.used(pipeline::Owner::dsos) / kMiB;
    const auto location = own.locations.of_kernel(own.tasks.host(), 0xffffffff81000044);
    BOOST_TEST(own.locations.text(own.locations[location].function) == "schedule");
    BOOST_TEST(own_budget.used(pipeline::Owner::dsos) < kMiB);
    return charged;
  };
  BOOST_TEST(preloaded_mib(kGiB, 2) == 16U);
  BOOST_TEST(preloaded_mib(kGiB, 1) == 0U);
  BOOST_TEST(preloaded_mib(64 * kMiB, 2) == 0U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
