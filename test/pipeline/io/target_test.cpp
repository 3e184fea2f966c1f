#include "pipeline/io/target.h"

#include "test/support/checks.h"
#include "test/support/process_state.h"
#include "test/support/workspace.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(target_test, Workspace)

using pipeline::Target;

namespace {
void replace(const std::string& path, const std::string& text, mode_t mode = 0666) {
  pipeline::MemoryBudget budget(32 * kMiB);
  Target target(path, budget, nullptr, mode);
  target.output().write(text);
  target.commit();
}
}  // namespace

BOOST_AUTO_TEST_CASE(a_file_changes_only_on_commit_and_nothing_is_left_beside_it) {
  run("mkdir d; echo old >d/file");
  {
    pipeline::MemoryBudget budget(32 * kMiB);
    Target abandoned("d/file", budget);
    BOOST_TEST(abandoned.is_regular_file());
    abandoned.output().write("half");
    abandoned.output().drain();
  }
  BOOST_TEST(run("ls -A d; cat d/file") == "file\nold\n");
  replace("d/file", "new");
  BOOST_TEST(run("ls -A d; cat d/file") == "file\nnew");
}

BOOST_AUTO_TEST_CASE(a_new_file_gets_the_given_mode_and_an_old_one_keeps_its_own) {
  run("touch old; chmod 751 old");
  replace("old", "text", 0666);
  replace("new", "text", 0600);
  BOOST_TEST(run("stat -c %a old new") == "751\n600\n");
}

BOOST_AUTO_TEST_CASE(links_are_followed_even_to_a_file_that_is_not_there_yet) {
  run("mkdir d; ln -s file d/inner; ln -s d/inner outer");
  replace("outer", "text");
  BOOST_TEST(run("readlink outer d/inner; cat d/file") == "d/inner\nfile\ntext");
}

BOOST_AUTO_TEST_CASE(a_fifo_is_written_in_place) {
  run("mkfifo fifo");
  const formats::UniqueFd reader(::open("fifo", O_RDONLY | O_NONBLOCK));
  replace("fifo", "text");
  std::string heard(8, '\0');
  BOOST_TEST(::read(reader.get(), heard.data(), heard.size()) == 4);
  BOOST_TEST(run("stat -c %F fifo") == "fifo\n");
}

BOOST_AUTO_TEST_CASE(a_path_that_cannot_be_written_is_refused_by_name) {
  run("mkdir d");
  const auto problem = [](const char* path) {
    return thrown_by<std::system_error>([path] { replace(path, ""); });
  };
  BOOST_TEST(problem("absent/file") == "cannot write to absent/file: No such file or directory");
  BOOST_TEST(problem("d") == "cannot write to d: Is a directory");
}

BOOST_AUTO_TEST_CASE(a_failed_commit_leaves_no_temporary_file) {
  run("mkdir d");
  {
    pipeline::MemoryBudget budget(32 * kMiB);
    Target target("d/file", budget);
    run("mkdir d/file");
    BOOST_TEST(thrown_by<std::system_error>([&] { target.commit(); }) ==
               "cannot replace d/file: Is a directory");
  }
  BOOST_TEST(run("ls -A d") == "file\n");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
