#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(inject_test, Example)

namespace {
constexpr const char* kIdOfApp = "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa /app\n";
constexpr const char* kIdOfLibrary = "cccccccccccccccccccccccccccccccccccccccc /libc.so\n";

// Both files are mapped, and only `app` is hit.
std::string injected(const Example& example, const std::string& flags) {
  return example.run("pipex inject " + flags, example.started().sample(example.in("main")).pipe());
}

// "ID PATH" for each map, with "none" for one that has no ID.
std::string ids_in_maps(const Example& example, const std::string& stream) {
  return example.printed(
      R"(pipex script -F '' --show-mmap-events | sed -E 's/.*<(.*)>.* /\1 /; t; s/.* /none /')",
      stream);
}

// The same for each build-id record.
std::string ids_in_records(const Example& example, const std::string& stream) {
  return example.printed("pipex report -D | sed -n 's/.*PERF_RECORD_BUILD_ID //p'", stream);
}
}  // namespace

BOOST_AUTO_TEST_CASE(with_no_flag_the_stream_is_passed_on) {
  BOOST_TEST((run("pipex inject", profile()) == profile()));
}

BOOST_AUTO_TEST_CASE(ids_go_into_the_maps_that_are_used_or_into_all) {
  const std::string used = injected(*this, "--mmap2-buildids");
  BOOST_TEST(ids_in_maps(*this, used) == kIdOfApp);
  BOOST_TEST(ids_in_records(*this, used) == "");
  for (const char* flags : {"--mmap2-buildid-all", "--mmap2-buildid-all -B"})
    BOOST_TEST(ids_in_maps(*this, injected(*this, flags)) == std::string(kIdOfApp) + kIdOfLibrary);
}

BOOST_AUTO_TEST_CASE(ids_go_into_records_for_the_files_that_are_hit_or_for_all) {
  const std::string hit = injected(*this, "--build-ids");
  BOOST_TEST(ids_in_records(*this, hit) == kIdOfApp);
  BOOST_TEST(ids_in_maps(*this, hit) == "none /app\nnone /libc.so\n");
  for (const char* flags : {"--buildid-all", "-b --buildid-all"})
    BOOST_TEST(ids_in_records(*this, injected(*this, flags)) ==
               std::string(kIdOfApp) + kIdOfLibrary);
}

BOOST_AUTO_TEST_CASE(known_ids_take_the_place_of_the_files_own) {
  BOOST_TEST(
      ids_in_records(*this, injected(*this, "--known-build-ids \"0123 $PWD/app,4567 /other\"")) ==
      "0123 /app\n");
  write("known", "89ab " + libc.path + '\n');
  BOOST_TEST(
      ids_in_maps(*this, injected(*this, "--mmap2-buildid-all --known-build-ids file://known")) ==
      std::string(kIdOfApp) + "89ab /libc.so\n");
}

BOOST_AUTO_TEST_CASE(ids_are_read_under_the_symfs) {
  run("mkdir -p root/$PWD; cp libc.so root/$PWD/app");
  BOOST_TEST(ids_in_maps(*this, injected(*this, "-B --symfs root")) ==
             "cccccccccccccccccccccccccccccccccccccccc /app\n");
}

BOOST_AUTO_TEST_CASE(an_archive_holds_the_files_that_are_hit) {
  BOOST_TEST(ids_in_maps(*this, injected(*this, "--archive kept")) == kIdOfApp);
  BOOST_TEST(run("ls kept/.build-id") == "aa\n");
  BOOST_TEST((read("kept/.build-id/aa/" + std::string(38, 'a') + "/elf") == read("app")));
}

BOOST_AUTO_TEST_CASE(unwinding_leaves_a_callchain_in_place_of_the_dump) {
  // The registers are BP, SP and IP, and BP points to a saved BP and a return address.
  constexpr u64 kTop = 0x7ffc0000;
  StreamBuilder stream =
      started({.fields = field::kCallchain | field::kRegsUser | field::kStackUser,
               .user_registers = 0x1c0});
  stream.feature(formats::feature::kArch, "x86_64");
  stream.sample(
      {.ip = at("parse"), .registers = {kTop + 8, kTop, at("parse")}, .stack = {0, 0, at("main")}});
  const std::string unwound = run("pipex inject --unwind", stream.pipe());
  BOOST_TEST(contains(run("pipex report --header-only", unwound),
                      "sample_type = IP|TID|TIME|CALLCHAIN|PERIOD|IDENTIFIER,"));
  BOOST_TEST(stacks(unwound) == "1 main;parse");
}

BOOST_AUTO_TEST_CASE(mixed_modes_and_bad_ids_are_refused) {
  BOOST_TEST(refusal("pipex inject -B -b", profile()) ==
             "--build-ids: -B and --mmap2-buildid-all cannot be used with -b or --buildid-all");
  for (const std::string item : {"xyz /app", "0123"}) {
    BOOST_TEST(refusal("pipex inject --known-build-ids '" + item + "'", profile()) ==
               "--known-build-ids: '" + item +
                   "' is not a hexadecimal build ID followed by a space and a path");
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
