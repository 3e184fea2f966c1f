#include "pipeline/io/input.h"

#include "test/support/checks.h"
#include "test/support/process_state.h"
#include "test/support/workspace.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(input_test, Workspace)

using pipeline::Input;

namespace {
std::string problem_opening(const char* path) {
  return thrown_by<std::runtime_error>([path] { Input::open(path).looks_like_perf_data(); });
}
}  // namespace

BOOST_AUTO_TEST_CASE(a_file_is_told_by_its_magic_and_not_consumed) {
  for (const std::string start : {"PERFILE2", "2ELIFREP", "PERFILE", "main;f 1"}) {
    write("file", start);
    Input input = Input::open("file");
    BOOST_TEST(input.looks_like_perf_data() == (start.find('2') != std::string::npos));
    BOOST_TEST(::lseek(input.file.get(), 0, SEEK_CUR) == 0);
  }
  write("file", "");
  BOOST_TEST(problem_opening("file") == "file is empty");
  BOOST_TEST(problem_opening("absent") == "cannot open absent: No such file or directory");
}

BOOST_AUTO_TEST_CASE(with_no_path_a_pipe_is_used_and_what_is_peeked_is_kept) {
  const PipeEnds pipe;
  pipe.send("PERFILE2 and more");
  const Redirection redirection(STDIN_FILENO, pipe.reading.get());
  Input input = Input::open("");
  BOOST_TEST(input.name == "standard input");
  BOOST_TEST(!input.is_regular_file());
  BOOST_TEST(input.looks_like_perf_data());
  BOOST_TEST(string_of(input.peeked) == "PERFILE2");
}

BOOST_AUTO_TEST_CASE(a_terminal_is_passed_over_or_refused) {
  const formats::UniqueFd terminal(::posix_openpt(O_RDWR | O_NOCTTY));
  const Redirection redirection(STDIN_FILENO, terminal.get());
  BOOST_TEST(problem_opening("-") ==
             "standard input is a terminal; pipe a recording in, or name one with -i");
  BOOST_TEST(problem_opening("") ==
             "cannot open perf.data (name a recording with -i, or pipe one in): No such file or "
             "directory");
  write("perf.data", "");
  BOOST_TEST(Input::open("").name == "perf.data");
}

BOOST_AUTO_TEST_CASE(an_input_is_at_its_links_and_at_the_files_of_its_directory) {
  run("mkdir d; touch d/{data,data.0,notes} data.0; ln d/data link");
  const Input directory = Input::open("d");
  BOOST_TEST(directory.directory == "d");
  for (const char* path : {"d/data", "link", "./d/data.0"}) BOOST_TEST(directory.is_at(path), path);
  for (const char* path : {"d/notes", "data.0", "absent"}) BOOST_TEST(!directory.is_at(path), path);
  BOOST_TEST(!Input::open("d/data").is_at("d/data.0"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
