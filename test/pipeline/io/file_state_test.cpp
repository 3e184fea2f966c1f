#include "pipeline/io/file_state.h"

#include <cerrno>

#include "pipeline/io/files.h"
#include "test/support/workspace.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(file_state_test, Workspace)

using pipeline::file_state;
using pipeline::FileState;

BOOST_AUTO_TEST_CASE(a_file_has_one_state_by_any_path_and_by_descriptor) {
  write("file", "12345");
  write("other", "12345");
  run("touch -d @1000.5 file && ln file link");
  const auto opened = pipeline::open_regular_file("file");
  for (const FileState& state : {file_state("link"), file_state(opened.get())}) {
    BOOST_TEST((state.identity == file_state("file").identity));
    BOOST_TEST((state.identity != file_state("other").identity));
    BOOST_TEST(state.size == 5U);
    BOOST_TEST(state.modified_at_ns == 1'000'500'000'000);
    BOOST_TEST(state.links == 2U);
  }
}

BOOST_AUTO_TEST_CASE(files_pipes_and_folders_are_told_apart) {
  run("touch file && mkfifo pipe && mkdir folder");
  for (const std::string name : {"file", "pipe", "folder", "absent"}) {
    const FileState state = file_state(name);
    BOOST_TEST(state.exists() == (name != "absent"), name);
    BOOST_TEST(state.is_regular() == (name == "file"), name);
    BOOST_TEST(state.is_pipe() == (name == "pipe"), name);
  }
}

BOOST_AUTO_TEST_CASE(errno_tells_why_there_is_no_state) {
  write("file", "");
  const bool exists = file_state("file/part").exists();
  const int error = errno;
  BOOST_TEST(!exists);
  BOOST_TEST(error == ENOTDIR);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
