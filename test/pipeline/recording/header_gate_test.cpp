#include "pipeline/recording/header_gate.h"

#include "pipeline/recording/event_arena.h"
#include "test/support/checks.h"
#include "test/support/stage_test.h"

namespace pipex::test {

BOOST_FIXTURE_TEST_SUITE(header_gate_test, StageTest)

BOOST_AUTO_TEST_CASE(the_chain_is_built_once_knowing_all_before_the_first_sample) {
  std::string known;
  const Trace* end = nullptr;
  chain.add<pipeline::HeaderGate>(budget, [&] {
    known += recording.text_feature(formats::feature::kHostname);
    end = &chain.add<Trace>();
  });
  StreamBuilder stream;
  stream.comm(7, "p").round().fork(8, 7);
  stream.raw(RecordType::feature, 0,
             stream.fields().put(u64{formats::feature::kHostname}).put(u32{8}).put_name("late"));
  feed(stream.sample({.time = 5}).round().sample({.time = 6}).pipe());
  BOOST_TEST(known == "late");
  BOOST_TEST(end->text == "COMM | FORK 5 | 6");
  BOOST_TEST(budget.used(pipeline::Owner::ordering) == 0U);
}

BOOST_AUTO_TEST_CASE(a_recording_with_no_samples_gets_its_chain_at_the_end) {
  const Trace* end = nullptr;
  chain.add<pipeline::HeaderGate>(budget, [&] { end = &chain.add<Trace>(); });
  feed(StreamBuilder().comm(7, "p").pipe());
  BOOST_TEST(end->text == "COMM");
}

BOOST_AUTO_TEST_CASE(records_do_not_wait_beyond_their_share) {
  u64 read_before = 0;
  chain.add<pipeline::HeaderGate>(budget,
                                  [&] { read_before = recording.tally.of(RecordType::mmap2); });
  StreamBuilder stream;
  for (int i = 0; i < 1000; ++i) stream.map({7, 0x1000, 0x1000, 0, std::string(4000, 'x')});
  feed(stream.pipe());
  BOOST_TEST((read_before > 600 && read_before < 800), read_before);
}

BOOST_AUTO_TEST_CASE(a_pause_opens_it_only_once_the_kernels_records_have_begun) {
  int builds = 0;
  chain.add<pipeline::HeaderGate>(budget, [&builds] { ++builds; });
  pipeline::EventArena arena(budget);
  const Buffer record = framed(RecordType::comm, 0, formats::FieldWriter().put(u64{0}));
  for (const u64 time : {0, 5}) {
    arena.make(record, {.time = time});
    chain.head().on_batch(arena.batch());
    arena.clear();
    chain.head().on_pause();
    BOOST_TEST(builds == (time == 0 ? 0 : 1));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
