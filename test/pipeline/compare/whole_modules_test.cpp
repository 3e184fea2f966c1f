#include "test/support/judging.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(whole_modules_test, Judging)

BOOST_AUTO_TEST_CASE(a_module_with_names_on_one_side_is_compared_as_a_whole) {
  const auto recording = [this](int in_library) {
    StreamBuilder stream = started();
    for (int i = 0; i < 1000 + in_library; ++i)
      stream.sample(in(i < 1000 ? "main;draw" : i % 2 == 0 ? "main;alloc" : "main;release"));
    return stream.pipe();
  };
  write("same", recording(400));
  write("slower", recording(800));
  run("pipex export same -o named.pb.gz; rm libc.so; pipex export same -o same.pb.gz; "
      "pipex export slower -o slower.pb.gz");
  BOOST_TEST(judged({read("same.pb.gz")}, {read("named.pb.gz")}) == "passed");
  BOOST_TEST(judged({read("named.pb.gz")}, {read("same.pb.gz")}) == "passed");
  BOOST_TEST(contains(field(".notes[]"),
                      "missing on the new side for [libc.so], which is compared as a whole"));
  BOOST_TEST(judged({read("named.pb.gz")}, {read("slower.pb.gz")}) == "failed +[libc.so]");
}

BOOST_AUTO_TEST_CASE(in_folded_files_unnamed_code_is_paired_with_the_names_of_one_side) {
  const Runs named{"app;main;draw 7001\napp;main;alloc 2000\napp;main;release 1000\n"};
  const Runs unnamed{"app;main;draw 7001\napp;main;[libc.so] 3000\n"};
  BOOST_TEST(judged(named, unnamed) == "passed");
  BOOST_TEST(judged(unnamed, named) == "passed");
}

BOOST_AUTO_TEST_CASE(unnamed_code_that_is_really_new_fails) {
  BOOST_TEST(judged({phases(4000)}, {phases(4000) + "app;main;[libz.so] 2000\n"}) ==
             "failed +[libz.so]");
}

BOOST_AUTO_TEST_CASE(a_new_function_of_another_module_is_no_part_of_the_unnamed_one) {
  const auto recording = [this](const char* other) {
    StreamBuilder stream = started();
    for (int i = 0; i < 2000; ++i) stream.sample(in(i % 2 == 0 ? "main;alloc" : "main;draw"));
    for (int i = 0; other != nullptr && i < 500; ++i) stream.sample(in(other));
    return stream.pipe();
  };
  write("base", recording(nullptr));
  write("slower", recording("main;parse"));
  run("pipex export slower -o slower.pb.gz; rm libc.so; pipex export base -o base.pb.gz");
  BOOST_TEST(judged({read("base.pb.gz")}, {read("slower.pb.gz")}) == "failed +parse");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
