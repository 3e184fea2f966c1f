#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(folded_test, Example)

BOOST_AUTO_TEST_CASE(each_stack_is_a_line_with_the_sum_of_its_periods) {
  BOOST_TEST(run("pipex export --format folded", profile()) ==
             "app;main;draw 30\n"
             "app;main;draw;alloc 40\n"
             "app;main;parse 50\n"
             "app;main;parse;alloc 80\n");
}

BOOST_AUTO_TEST_CASE(threads_and_addresses_merge_and_commands_do_not) {
  StreamBuilder stream = started();
  stream.fork(7, 7, 8).sample(in("main;parse", 1));
  stream.sample({.tid = 8, .ip = at("parse", 32), .period = 2, .callers = {at("main", 32)}});
  stream.comm(7, "able").sample(in("main;parse", 4)).comm(7, "app").sample(in("main;parse", 8));
  BOOST_TEST(run("pipex export --format folded", stream.pipe()) ==
             "able;main;parse 4\napp;main;parse 11\n");
}

BOOST_AUTO_TEST_CASE(a_sample_with_no_stack_has_its_leaf) {
  BOOST_TEST(run("pipex export --format folded", started({}).sample(in("draw", 3)).pipe()) ==
             "app;draw 3\n");
}

BOOST_AUTO_TEST_CASE(a_frame_with_no_name_has_that_of_its_file) {
  StreamBuilder stream = started();
  for (const u64 offset : {0x1f00, 0x1f80})
    stream.sample({.ip = kLibraryBase + offset, .callers = {at("main"), 0x1234}});
  BOOST_TEST(run("pipex export --format folded", stream.pipe()) ==
             "app;[unknown];main;[libc.so] 2\n");
}

BOOST_AUTO_TEST_CASE(kernel_inlined_and_recursive_frames_are_plain_names) {
  BOOST_TEST(run("pipex export --format folded --kallsyms kallsyms", kernel_profile().pipe()) ==
             "app;main;schedule 1\n");
  BOOST_TEST(run("pipex export --format folded", inlined_profile()) ==
             "app;main;host;outer;inner 1\n");
  BOOST_TEST(run("pipex export --format folded", started().sample(in("main;parse;parse")).pipe()) ==
             "app;main;parse;parse 1\n");
}

BOOST_AUTO_TEST_CASE(names_cannot_break_the_format) {
  run("objcopy --redefine-sym 'main=a b;c' app");
  const std::string stream = started().comm(7, "x y;z\n").sample(in("main")).pipe();
  BOOST_TEST(run("pipex export --format folded", stream) == "x_y:z\\x0a;a b:c 1\n");
}

BOOST_AUTO_TEST_CASE(no_samples_give_no_lines) {
  BOOST_TEST(run("pipex export --format folded", started().pipe()) == "");
}

BOOST_AUTO_TEST_CASE(a_line_of_any_length_is_whole) {
  const std::string name(30'000, 'n');
  const Binary a = library("a.so", {name, "leaf"});
  StreamBuilder stream({.fields = field::kCallchain});
  stream.map(a.code())
      .sample({.ip = a.at("leaf"), .callers = std::vector(5, a.at(name))})
      .sample({.ip = a.at("leaf"), .callers = std::vector(4, a.at(name))});
  BOOST_TEST(run("pipex export --format folded | tr -s n", stream.pipe()) ==
             ":7;n;n;n;n;leaf 1\n:7;n;n;n;n;n;leaf 1\n");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
