#include "test/support/workspace.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(build_id_lister_test, Workspace)

namespace {
// One ID in a map and one in a record are hit, as is a file with none; a third ID is not.
std::string four_files() {
  StreamBuilder stream({.fields = formats::field::kCallchain});
  stream.build_id("0123456789abcdefghij", "/by_record");
  stream.map({7, 0x1000, 0x1000, 0, "/by_map (deleted)", 5, "\x01\x02"})
      .map({7, 0x2000, 0x1000, 0, "/by_record"});
  stream.map({7, 0x3000, 0x1000, 0, "/idle", 5, "\x03"}).map({7, 0x4000, 0x1000, 0, "/no_id"});
  stream.map({7, 0x5000, 0x1000, 0, "//anon"})
      .map({8, 0x1000, 0x1000, 0, "/by_map", 5, "\x01\x02"});
  return stream.sample({.ip = 0x1004, .callers = {0x2004, 0x4004, 0x5004}})
      .sample({.pid = 8, .ip = 0x1004})
      .pipe();
}
}  // namespace

BOOST_AUTO_TEST_CASE(each_id_is_listed_once_whether_from_a_map_or_a_record) {
  BOOST_TEST(run("pipex buildid-list", four_files()) ==
             "303132333435363738396162636465666768696a /by_record\n"
             "0102                                     /by_map\n"
             "03                                       /idle\n");
}

BOOST_AUTO_TEST_CASE(hits_include_callers_and_files_with_no_id) {
  BOOST_TEST(run("pipex buildid-list --with-hits", four_files()) ==
             "0102                                     /by_map\n"
             "303132333435363738396162636465666768696a /by_record\n"
             "                                         /no_id\n");
}

BOOST_AUTO_TEST_CASE(with_no_ids_at_all_the_hit_files_are_listed_with_advice) {
  const Outcome outcome =
      shell("pipex buildid-list",
            StreamBuilder().map({7, 0x1000, 0x1000, 0, "/a\x1b"}).sample({.ip = 0x1004}).pipe());
  BOOST_TEST(outcome.out == std::string(41, ' ') + "/a\\x1b\n");
  BOOST_TEST(outcome.err ==
             "pipex: warning: the recording has no build IDs; `pipex inject -B` adds them\n");
}

BOOST_AUTO_TEST_CASE(the_running_kernels_id_is_in_its_notes) {
  const Outcome outcome = shell("pipex buildid-list -k");
  if (outcome.status != 0) {
    BOOST_TEST(contains(outcome.err, "has no build ID"));
    return;
  }
  BOOST_TEST(outcome.out.size() > 16U);
  BOOST_TEST(contains(run("od -An -v -tx1 /sys/kernel/notes | tr -d ' \\n'"),
                      outcome.out.substr(0, outcome.out.size() - 1)));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
