#include <boost/test/unit_test.hpp>

#include "test/support/example.h"

namespace pipex::test {

BOOST_FIXTURE_TEST_SUITE(files_kept_test, Example)

BOOST_AUTO_TEST_CASE(an_output_that_names_a_descriptor_is_written_through_it) {
  write("in", started().sample(in("main")).pipe());
  run("ln -s /dev/fd/3 link");
  for (const std::string name :
       {"/dev/fd/1", "/dev/stderr", "/proc/self/fd/3", "link", "/proc/$$/fd/3"})
    BOOST_TEST(run("echo before >log; exec 3>>log; pipex export -q -i in --format folded -o " +
                   name + " >&3 2>&3; echo after >&3; cat log") == "before\napp;main 1\nafter\n",
               name);
  BOOST_TEST(refusal("pipex export -i in --format folded -o /dev/fd/99") ==
             "cannot write to /dev/fd/99: Bad file descriptor");
}

BOOST_AUTO_TEST_CASE(no_result_lands_on_its_input) {
  const std::string stream = started()
                                 .sample({.ip = at("main"), .time = 2'000'000'000})
                                 .sample({.ip = at("main"), .time = 3'500'000'000})
                                 .pipe();
  write("w000001", stream);
  run("pipex export -i w000001 --format folded --every 1s -o w%n");
  BOOST_TEST(refusal("pipex export -i w000001 --format folded >>w000001") ==
             "standard output is the input, so it cannot also be the output");
  BOOST_TEST(refusal("pipex script -i w000001 >>w000001") ==
             "the output file is also the input, w000001");
  BOOST_TEST((read("w000001") == stream));
  run("mkdir d; pipex inject -i w000001 -o d/data; touch d/data.0; ln -s d/data.0 link");
  BOOST_TEST(refusal("pipex export -i d --format folded -o link") ==
             "link is the input, so it cannot also be the output");
  BOOST_TEST(refusal("pipex inject -i d -o d/data") ==
             "d/data is part of the input recording, so it cannot also be the output");
  write("d/data", StreamBuilder().sample({}).file(
                      true, {{formats::feature::kDirectory, std::string(8, '\1')}}));
  BOOST_TEST(refusal("pipex filter -q -i d/data -o d/data") ==
             "d/data is part of the input recording, so it cannot also be the output");
}

BOOST_AUTO_TEST_CASE(a_filter_onto_its_input_says_what_it_dropped) {
  write("in", profile());
  BOOST_TEST(
      shell("pipex filter -q -i in -o in -S draw").err ==
      "pipex: in was overwritten: 7 of its 10 samples were dropped, along with unused maps\n");
}

BOOST_AUTO_TEST_CASE(an_archive_keeps_a_private_file_private_and_can_be_shared) {
  run("chmod 755 . libc.so; chmod 700 app");
  write("in", profile());
  run("umask 022; for i in 1 2 3 4; do pipex inject "
      "-i in --archive kept >out$i & pids+=($!); done; for pid in ${pids[@]}; do wait $pid; done");
  const auto mode_of = [this](const Binary& binary) {
    return run("stat -c %a kept/.build-id/" + binary.build_id_hex.substr(0, 2) + "/" +
               binary.build_id_hex.substr(2) + "/elf");
  };
  BOOST_TEST(mode_of(app) == "600\n");
  BOOST_TEST(mode_of(libc) == run("[[ $(stat -c %A ..) == *[xt] ]] && echo 644 || echo 600"));
}

BOOST_AUTO_TEST_CASE(a_recording_is_private_whatever_it_replaces) {
  BOOST_TEST(run("touch a.data a.svg; chmod 644 a.*; pipex inject -o a.data; pipex export a.data "
                 "-o a.svg; "
                 "stat -c %a a.data a.svg",
                 profile()) == "600\n644\n");
}

BOOST_AUTO_TEST_CASE(a_map_cannot_leave_the_symfs) {
  auto map = app.code();
  map.path = "/../app";
  run("mkdir root");
  const std::string stream = StreamBuilder().map(map).sample({.ip = at("main")}).pipe();
  BOOST_TEST(rows(stream, "-s sym --symfs root") == "1 ?");
  run("cp app root");
  BOOST_TEST(rows(stream, "-s sym --symfs root") == "1 main");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
