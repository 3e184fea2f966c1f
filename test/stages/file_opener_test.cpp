#include "test/support/workspace.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(file_opener_test, Workspace)

namespace {
// Runs `change` once pipex has read the map, and before it has the sample. The round does not yet
// release the map from ordering.
std::string name_after(const Workspace& workspace, const std::string& change, u32 protection = 5) {
  const Binary a = workspace.library("a.so", {"original"});
  auto map = a.code();
  map.protection = protection;
  Workspace::write("early", StreamBuilder().map(map).round().pipe());
  Workspace::write(
      "late", StreamBuilder().sample({.ip = a.at("original"), .time = 2'000'000'000}).records());
  return workspace.run(
      ": >out; { cat early; until grep -q ROUND out; do sleep 0.02; done; " + change +
      "; cat late; } | pipex script --show-round-events -F ip,sym >out; awk 'END {print $2}' out");
}
}  // namespace

BOOST_AUTO_TEST_CASE(a_binary_that_is_deleted_or_replaced_during_a_live_stream_keeps_its_names) {
  library("b.so", {"impostor"});
  BOOST_TEST(name_after(*this, "rm a.so") == "original\n");
  BOOST_TEST(name_after(*this, "mv b.so a.so") == "original\n");
}

BOOST_AUTO_TEST_CASE(a_file_that_is_mapped_as_data_is_not_held_open) {
  BOOST_TEST(name_after(*this, "true", 1) == "original\n");
  BOOST_TEST(name_after(*this, "rm a.so", 1) == "[unknown]\n");
}

BOOST_AUTO_TEST_CASE(a_binary_that_is_overwritten_in_place_lends_no_names) {
  library("b.so", {"impostor", "padding"});
  BOOST_TEST(name_after(*this, "cat b.so >a.so") == "[unknown]\n");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
