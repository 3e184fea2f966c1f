#include "pipeline/binaries/file_pool.h"

#include <filesystem>

#include "test/support/checks.h"
#include "test/support/process_state.h"
#include "test/support/workspace.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(file_pool_test, Workspace)

using pipeline::FilePool;

namespace {
constexpr const char* kChanged = "changed or deleted while it was in use";

std::string contents_or_problem(pipeline::PooledFile& file) {
  try {
    return string_of(file.read(0, file.size()));
  } catch (const formats::UnusableFile& error) {
    return error.what();
  }
}
}  // namespace

BOOST_AUTO_TEST_CASE(a_closed_file_is_opened_again_by_either_of_its_names) {
  FilePool pool;
  BOOST_TEST(!pool.open("file"));
  write("file", "text");
  const auto file = pool.open("file");
  file->close();
  BOOST_TEST(contents_or_problem(*file) == "text");
  file->close();
  run("mv file moved");
  BOOST_TEST(contents_or_problem(*file) == kChanged);
  file->add_path("moved");
  BOOST_TEST(contents_or_problem(*file) == "text");
}

BOOST_AUTO_TEST_CASE(a_replaced_file_is_good_only_while_it_is_open) {
  FilePool pool;
  write("file", "old");
  const auto file = pool.open("file");
  BOOST_TEST(file->can_reopen());
  run("printf new >other; touch -r file other; mv other file");
  BOOST_TEST(!file->can_reopen());
  BOOST_TEST(contents_or_problem(*file) == "old");
  file->close();
  BOOST_TEST(contents_or_problem(*file) == kChanged);
}

BOOST_AUTO_TEST_CASE(a_file_that_is_rewritten_in_place_is_not_read) {
  FilePool pool;
  run("printf old >file; touch -d 2020-01-01 file");
  const auto file = pool.open("file");
  write("file", "new");
  BOOST_TEST(contents_or_problem(*file) == kChanged);
}

BOOST_AUTO_TEST_CASE(many_files_share_few_descriptors_and_a_deleted_one_keeps_its_own) {
  run("for i in {0..99}; do printf $i >$i; done");
  // The pool learns of the limit either when it is made, or when it runs out.
  for (const bool knows_limit : {true, false}) {
    write("deleted", "gone");
    FilePool pool;
    const LoweredLimit limit(RLIMIT_NOFILE, 48);
    if (knows_limit) pool = FilePool();
    const auto deleted = pool.open("deleted");
    std::filesystem::remove("deleted");
    std::vector<std::shared_ptr<pipeline::PooledFile>> files;
    for (int i = 0; i < 100; ++i) {
      files.push_back(pool.open(std::to_string(i)));
      BOOST_REQUIRE(files.back());
    }
    for (int i = 0; i < 100; ++i) BOOST_TEST(contents_or_problem(*files[i]) == std::to_string(i));
    BOOST_TEST(contents_or_problem(*deleted) == "gone");
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
