#include "stages/address_counter.h"

#include "test/support/profile_text.h"
#include "test/support/stage_test.h"

namespace pipex::test {

BOOST_FIXTURE_TEST_SUITE(address_counter_test, StageTest)

namespace {
using pipeline::Detail;

// A tracker and a counter, with nothing after them to resolve what is passed on.
std::shared_ptr<pipeline::ProfileBuilder> add_counter(
    StageTest& test, pipeline::SampleCounts& tally, stages::AddressCounter::Options options = {}) {
  auto builder = std::make_shared<pipeline::ProfileBuilder>(
      test.parts.builder_parts(),
      pipeline::ProfileBuilder::Options{.details = {Detail::comm, Detail::stacks}});
  test.chain.add<stages::ProcessTracker>(test.parts);
  test.chain.add<stages::AddressCounter>(test.parts, std::move(options), builder, tally);
  return builder;
}
}  // namespace

BOOST_AUTO_TEST_CASE(a_sample_is_named_by_the_maps_and_the_command_of_its_time) {
  const Binary before = library("before.so", {"early", "caller"});
  const Binary after = library("after.so", {"late", "caller"});
  StreamBuilder stream({.fields = formats::field::kCallchain});
  const StreamBuilder::SampleFields sample{
      .ip = before.at("early"), .period = 5, .callers = {before.at("caller")}};
  stream.comm(7, "old").map(before.code()).sample(sample).sample(sample);
  stream.comm(7, "new", true).sample(sample).map(after.code()).sample(sample).exit(7);
  pipeline::SampleCounts tally;
  const auto builder = add_counter(*this, tally);
  BOOST_TEST(trace(stream.pipe()) == "COMM MMAP2 COMM MMAP2 EXIT");
  BOOST_TEST(entries_of(builder->described_profile()) ==
             "cpu-clock:HG old caller;early 2/10\ncpu-clock:HG new  1/5\ncpu-clock:HG new "
             "caller;late 1/5\n");
  BOOST_TEST((tally.selected == 4 && tally.unnamed == 1));
}

BOOST_AUTO_TEST_CASE(samples_pass_on_from_the_first_that_touches_generated_code) {
  StreamBuilder stream({.fields = formats::field::kCallchain});
  stream.map({7, 0x1000, 0x1000, 0, "//anon"})
      .sample({.ip = 0x5000, .time = 1, .callers = {0x2001}});
  stream.sample({.ip = 0x5000, .time = 2, .callers = {0x2000}}).sample({.ip = 0x5000, .time = 3});
  pipeline::SampleCounts tally;
  add_counter(*this, tally);
  BOOST_TEST(trace(stream.pipe()) == "MMAP2 2 3");
  BOOST_TEST(tally.selected == 1U);
}

BOOST_AUTO_TEST_CASE(other_tasks_count_towards_the_total_and_other_times_do_not) {
  StreamBuilder stream;
  stream.sample({.time = 10, .period = 1})
      .sample({.pid = 8, .time = 20, .period = 10})
      .sample({.time = 30, .period = 100});
  stages::AddressCounter::Options options;
  options.selection.pids = {7};
  options.selection.times = {{0, 25}};
  pipeline::SampleCounts tally;
  const auto builder = add_counter(*this, tally, options);
  feed(stream.pipe());
  BOOST_TEST(entries_of(builder->described_profile()) == "cpu-clock:HG :7  1/1\n");
  BOOST_TEST(builder->described_profile().totals[0].period == 11U);
  BOOST_TEST(builder->described_profile().last_time == 10U);
}

BOOST_AUTO_TEST_CASE(a_pause_saves_the_names_of_a_binary_that_is_then_rewritten) {
  class Rewriter final : public pipeline::Stage {
    void on_round() override {
      Stage::on_pause();
      Workspace::write("a.so", "another program");
    }
  };
  const Binary a = library("a.so", {"work"});
  chain.add<Rewriter>();
  pipeline::SampleCounts tally;
  const auto builder = add_counter(*this, tally);
  feed(StreamBuilder().map(a.code()).sample({.ip = a.at("work")}).round().pipe());
  BOOST_TEST(read("a.so") == "another program");
  BOOST_TEST(entries_of(builder->described_profile()) == "cpu-clock:HG :7 work 1/1\n");
}

BOOST_AUTO_TEST_CASE(the_maps_of_exited_processes_are_not_kept_for_long) {
  StreamBuilder stream;
  for (i32 pid = 100; pid < 150; ++pid) {
    stream.comm(7, "again", true);
    for (u64 i = 0; i < 1000; ++i) stream.map({7, kBase + i * 0x2000, 0x1000, 0, "/gone"});
    stream.sample({.ip = kBase});
  }
  pipeline::SampleCounts tally;
  add_counter(*this, tally);
  feed(stream.pipe());
  BOOST_TEST(tally.selected == 50U);
  BOOST_TEST(budget.peak(pipeline::Owner::processes) < 2 * kMiB);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
