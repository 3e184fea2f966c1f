#include "test/support/checks.h"
#include "test/support/workspace.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(header_writer_test, Workspace)

BOOST_AUTO_TEST_CASE(a_feature_that_a_pipe_cannot_carry_is_left_out_with_a_warning) {
  write("in", StreamBuilder().sample({}).file(
                  true, {{25, std::string(70'000, 'x')}, {26, "fits"}, {40, "newer"}}));
  const std::string list_features =
      " | pipex report --header-only | grep -o 'feature [0-9]*' | xargs";
  const Outcome piped = shell("pipex inject -i in >out; cat out" + list_features);
  BOOST_TEST(piped.out == "feature 26\n");
  BOOST_TEST(contains(piped.err, "header feature 25 (BPF_PROG_INFO) does not fit the pipe format"));
  BOOST_TEST(contains(piped.err, "-o FILE keeps it (and 1 more like it)"));
  BOOST_TEST(run("pipex inject -i in -o out; cat out" + list_features) ==
             "feature 25 feature 26 feature 40\n");
}

BOOST_AUTO_TEST_CASE(more_events_than_one_feature_record_holds_keep_their_names) {
  StreamBuilder stream;
  for (int id = 2; id <= 400; ++id) stream.event("event" + std::to_string(id));
  stream.sample({.id = 400});
  BOOST_TEST(run("pipex inject -o file; pipex inject -i file | pipex script -F event | xargs",
                 stream.pipe()) == "event400:\n");
}

BOOST_AUTO_TEST_CASE(an_event_with_more_ids_than_a_record_holds_needs_a_file) {
  std::string file = StreamBuilder().sample({}).file();
  // The place of the IDs follows the attr.
  file.replace(240, 16,
               string_of(formats::FieldWriter().put(u64{file.size()}).put(u64{72'000}).bytes()));
  write("in", file + noise(72'000));
  const Outcome piped = shell("pipex inject -i in");
  BOOST_TEST(piped.status == 2);
  BOOST_TEST(
      piped.err ==
      "pipex: an event has 9000 IDs, more than the pipe format can carry; write a file with -o\n");
  BOOST_TEST(rows(run("pipex inject -i in -o out; cat out"), "-s comm") == "1 :7");
}

BOOST_AUTO_TEST_CASE(the_marker_after_the_features_passes_on_and_is_no_feature) {
  StreamBuilder stream;
  stream.feature(formats::feature::kOsRelease, "6.1");
  stream.raw(RecordType::feature, 0, stream.fields().put(u64{32})).sample({});
  const Outcome outcome = shell("pipex inject", stream.pipe());
  BOOST_TEST((outcome.out == stream.pipe()));
  BOOST_TEST(outcome.err.empty());
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
