#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(buildid_list_test, Example)

namespace {
// IDs come from a record and from maps. Samples hit /no/hit, /no/caller and /no/plain.
std::string four_mapped_files() {
  return StreamBuilder({.fields = field::kCallchain})
      .build_id(std::string(20, '\x11'), "/no/caller")
      .map({7, 0x1000, 0x1000, 0, "/no/caller"})
      .map({7, 0x2000, 0x1000, 0, "/no/idle", 5, std::string(20, '\x22')})
      .map({7, 0x3000, 0x1000, 0, "/no/hit", 5, std::string(8, '\x33')})
      .map({8, 0x3000, 0x1000, 0, "/no/hit", 5, std::string(8, '\x33')})
      .map({7, 0x4000, 0x1000, 0, "/no/plain"})
      .sample({.ip = 0x3004, .callers = {0x1004}})
      .sample({.ip = 0x4004})
      .pipe();
}
}  // namespace

BOOST_AUTO_TEST_CASE(each_id_is_listed_once) {
  BOOST_TEST(run("pipex buildid-list", four_mapped_files()) ==
             "1111111111111111111111111111111111111111 /no/caller\n"
             "2222222222222222222222222222222222222222 /no/idle\n"
             "3333333333333333                         /no/hit\n");
}

BOOST_AUTO_TEST_CASE(with_hits_lists_what_any_frame_is_in) {
  for (const std::string flag : {"--with-hits", "-H"}) {
    BOOST_TEST(run("pipex buildid-list " + flag, four_mapped_files()) ==
               "3333333333333333                         /no/hit\n"
               "1111111111111111111111111111111111111111 /no/caller\n"
               "                                         /no/plain\n");
  }
}

BOOST_AUTO_TEST_CASE(a_recording_with_no_ids_lists_its_hits_and_says_what_to_do) {
  const Outcome outcome = shell("pipex buildid-list", started().sample(in("main")).pipe());
  BOOST_TEST(outcome.out == std::string(41, ' ') + app.path + '\n');
  BOOST_TEST(outcome.err ==
             "pipex: warning: the recording has no build IDs; `pipex inject -B` adds them\n");
}

BOOST_AUTO_TEST_CASE(a_binary_gives_its_own_id) {
  BOOST_TEST(run("pipex buildid-list -i app") ==
             run("readelf -n app | sed -n 's/.*Build ID: //p'"));
  BOOST_TEST(run("pipex buildid-list -i app").size() == 41U);
  BOOST_TEST(shell("head -c 20 app >cut && pipex buildid-list -i cut").status == 2);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
