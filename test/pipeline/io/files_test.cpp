#include "pipeline/io/files.h"

#include <filesystem>

#include "test/support/checks.h"
#include "test/support/process_state.h"
#include "test/support/workspace.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(files_test, Workspace)

BOOST_AUTO_TEST_CASE(only_a_regular_file_is_opened_and_errno_says_why_not) {
  run("touch file; ln -s file link; mkfifo fifo");
  const auto error_for = [](const char* path) {
    return pipeline::open_regular_file(path) ? 0 : errno;
  };
  BOOST_TEST(error_for("link") == 0);
  BOOST_TEST(error_for("absent") == ENOENT);
  BOOST_TEST(error_for(".") == EISDIR);
  BOOST_TEST(error_for("fifo") == EINVAL);
}

BOOST_AUTO_TEST_CASE(a_temporary_file_has_no_name_and_reads_short_only_at_its_end) {
  const auto file = pipeline::open_temporary_file();
  BOOST_TEST(std::filesystem::hard_link_count("/proc/self/fd/" + std::to_string(file.get())) == 0U);
  pipeline::write_at(file.get(), 2, formats::as_bytes("cdef"));
  pipeline::write_at(file.get(), 0, formats::as_bytes("ab"));
  Buffer target(4);
  BOOST_TEST(pipeline::read_at(file.get(), 1, target) == 4U);
  BOOST_TEST(string_of(target) == "bcde");
  BOOST_TEST(pipeline::read_at(file.get(), 4, target) == 2U);
}

BOOST_AUTO_TEST_CASE(pieces_make_up_the_rest_of_a_file) {
  const std::string text = noise(200'000);
  write("file", text);
  const auto file = pipeline::open_regular_file("file");
  ::lseek(file.get(), 5, SEEK_SET);
  std::string joined;
  pipeline::for_each_piece(file.get(), [&joined](std::string_view piece) { joined += piece; });
  BOOST_TEST((joined == text.substr(5)));
  BOOST_TEST((pipeline::read_small_file("file") == text.substr(0, 16384)));
  BOOST_TEST(pipeline::read_small_file("absent").empty());
}

BOOST_AUTO_TEST_CASE(errors_are_thrown) {
  Buffer target(1);
  BOOST_CHECK_THROW(pipeline::read_at(-1, 0, target), std::system_error);
  BOOST_CHECK_THROW(pipeline::write_at(-1, 0, target), std::system_error);
  BOOST_CHECK_THROW(pipeline::for_each_piece(-1, {}), std::system_error);
}

BOOST_AUTO_TEST_CASE(a_path_is_split_at_its_last_slash) {
  BOOST_TEST(pipeline::directory_of("/a/b/c") == "/a/b");
  BOOST_TEST(pipeline::directory_of("/c") == "/");
  BOOST_TEST(pipeline::directory_of("c") == ".");
  BOOST_TEST(pipeline::base_name_of("/a/b/c") == "c");
  BOOST_TEST(pipeline::base_name_of("c") == "c");
}

BOOST_AUTO_TEST_CASE(a_path_cannot_leave_its_root) {
  BOOST_TEST(pipeline::under_root("root", "/../../etc/./a") == "root/etc/a");
  BOOST_TEST(pipeline::under_root("root", "../a") == "root/a");
  BOOST_TEST(pipeline::under_root("", "../a") == "../a");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
