#include "test/support/workspace.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(record_decoder_test, Workspace)

BOOST_AUTO_TEST_CASE(a_sample_must_name_an_event_if_there_are_several) {
  const Outcome stray =
      shell("pipex script -F period",
            StreamBuilder().event("other").sample({.period = 5}).sample({.id = 9}).pipe());
  BOOST_TEST(stray.status == 3);
  BOOST_TEST(stray.out == "         5 \n");
  BOOST_TEST(contains(stray.err, "byte 384: a sample has the ID 9, which no event has\n"));
  BOOST_TEST(rows(StreamBuilder().sample({.id = 9}).pipe(), "-s comm") == "1 :7");
}

BOOST_AUTO_TEST_CASE(a_record_needs_an_event_before_it_and_room_for_its_trailer) {
  StreamBuilder stream;
  stream.raw(RecordType::comm, 0, stream.fields().put(7).put(7).put_name("app"));
  BOOST_TEST(contains(shell("pipex report", stream.pipe()).err,
                      "byte 160: record too short for its sample ID\n"));
  BOOST_TEST(shell("pipex report", stream.pipe().substr(0, 16) + stream.records()).err ==
             "pipex: damaged input: standard input: byte 16: a COMM record comes before any event "
             "is described\n");
}

BOOST_AUTO_TEST_CASE(the_trailer_of_an_overstated_record_follows_its_payload) {
  StreamBuilder stream;
  auto body = stream.fields().put(u64{0x1000}).put(64).put(u16{1}).put(u16{0}).put_name("prog");
  stream.raw(RecordType::ksymbol, 0,
             body.put(7).put(7).put(u64{5'000'000'000}).put(u64{1}).put_zeros(40));
  BOOST_TEST(run("pipex script -F time --show-bpf-events", stream.pipe()) ==
             "    5.000000: PERF_RECORD_KSYMBOL addr 1000 len 64 type 1 flags 0x0 name prog\n");
}

BOOST_AUTO_TEST_CASE(samples_that_a_filter_dropped_are_not_lost) {
  StreamBuilder stream;
  stream.sample({}).side(RecordType::lost_samples, 0, stream.fields().put(u64{3}));
  stream.side(RecordType::lost_samples, formats::misc::kDroppedByFilter,
              stream.fields().put(u64{100}));
  BOOST_TEST(contains(shell("pipex report", stream.pipe()).err,
                      "3 samples lost while recording (75.00%)"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
