#include "test/support/checks.h"
#include "test/support/workspace.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(file_reader_test, Workspace)

namespace feature = formats::feature;

namespace {
// The attr entry starts at byte 112, the two samples at 256, and the table of features at 352.
std::string two_samples(const std::map<u32, std::string>& features = {}) {
  return StreamBuilder().sample({}).sample({}).file(true, features);
}

std::string with_word(std::string file, std::size_t at, u64 word) {
  return file.replace(at, 8, string_of(formats::FieldWriter().put(word).bytes()));
}

// "STATUS, SAMPLES: DAMAGE".
std::string verdict(const Workspace& workspace, const std::string& file) {
  Workspace::write("in", file);
  return workspace.run(
      "pipex script -q -F tid -i in >out 2>err || printf $?; printf \", $(wc -l <out): \"; sed "
      "'s/pipex: damaged input: in: //' err");
}
}  // namespace

BOOST_AUTO_TEST_CASE(a_header_that_cannot_be_right_is_damage_at_its_field) {
  const auto patched = [this](std::size_t at, u64 word) {
    return verdict(*this, with_word(two_samples(), at, word));
  };
  BOOST_TEST(patched(16, 79) == "3, 0: byte 16: an attr entry has the impossible size 79\n");
  BOOST_TEST(patched(32, 0) == "3, 0: byte 32: the header describes no event\n");
  BOOST_TEST(patched(32, 144 * 16385) ==
             "3, 0: byte 32: there are more events than the limit of 16384\n");
  BOOST_TEST(patched(24, 300) == "3, 0: byte 300: the file ends before the end of its attrs\n");
  BOOST_TEST(patched(40, 1000) == "3, 0: byte 352: the header's data offset is out of range\n");
  BOOST_TEST(patched(248, kGiB) ==
             "3, 0: byte 112: there are more event IDs than the limit of 4194304\n");
}

BOOST_AUTO_TEST_CASE(a_short_or_unfinished_file_gives_its_samples) {
  BOOST_TEST(verdict(*this, two_samples().substr(0, 304)) ==
             "3, 1: byte 304: the file ends 48 bytes before the end of its records\n");
  BOOST_TEST(
      verdict(*this, with_word(two_samples(), 48, 0)) ==
      "3, 2: byte 352: the file was never finished: its recorder was killed or is still running\n");
}

BOOST_AUTO_TEST_CASE(a_damaged_feature_costs_neither_samples_nor_other_features) {
  const std::string release = string_of(formats::FieldWriter().put_sized_text("6.1").bytes());
  BOOST_TEST(
      verdict(*this, two_samples({{feature::kHostname, "x"}, {feature::kOsRelease, release}})) ==
      "3, 2: header feature HOSTNAME: byte 384: record too short for its text\n");
  const Outcome header = shell("pipex report --header-only -i in");
  BOOST_TEST(header.status == 3);
  BOOST_TEST(contains(header.out, "# os release : 6.1\n"));
}

BOOST_AUTO_TEST_CASE(one_file_of_a_directory_and_a_foreign_unknown_feature_are_warned_of) {
  write("data", two_samples({{feature::kDirectory, std::string(8, '\1')}}));
  BOOST_TEST(shell("pipex report -i data").err ==
             "pipex: warning: data is one file of a directory recording; name the directory to "
             "read all of it\n");
  BOOST_TEST(
      shell("pipex report", StreamBuilder({.foreign = true}).sample({}).file(true, {{40, "body"}}))
          .err == "pipex: warning: header feature 40 is left out: its layout is not known\n");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
