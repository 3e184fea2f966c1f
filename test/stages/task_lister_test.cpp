#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(task_lister_test, Workspace)

BOOST_AUTO_TEST_CASE(tasks_form_a_tree_and_a_reused_tid_is_listed_again) {
  StreamBuilder stream;
  stream.comm(7, "sh")
      .fork(8, 7)
      .comm(8, "make", true)
      .fork(9, 8)
      .comm(9, "cc\x1b", true)
      .exit(9)
      .fork(9, 7)
      .comm(20, "alone");
  BOOST_TEST(run("pipex report --tasks", stream.pipe()) == R"(#      pid      tid     ppid  comm
         0        0       -1 |swapper
         7        7       -1 |sh
         8        8        7 | make
         9        9        8 |  cc\x1b
         9        9        7 | sh
        20       20       -1 |alone
)");
}

BOOST_AUTO_TEST_CASE(maps_are_those_at_the_tasks_exit_or_at_the_end) {
  StreamBuilder stream;
  stream.map({7, 0x1000, 0x3000, 0, "/gone", 5, "", 11})
      .fork(8, 7)
      .exit(8)
      .map({7, 0x2000, 0x1000, 0, "/data", 3, "", 12});
  BOOST_TEST(run("pipex report --mmaps | tail -n +3", stream.pipe()) ==
             R"(         7        7       -1 |:7
                                1000-2000 r-xp 00000000 11 /gone
                                2000-3000 rw-p 00000000 12 /data
                                3000-4000 r-xp 00002000 11 /gone
         8        8        7 | :8
                                 1000-4000 r-xp 00000000 11 /gone
)");
  BOOST_TEST(!contains(run("pipex report --tasks", stream.pipe()), "/gone"));
}

BOOST_AUTO_TEST_CASE(tasks_that_have_exited_do_not_count_against_the_memory_limit) {
  StreamBuilder stream;
  stream.comm(1, "sh");
  for (i32 pid = 200'000; pid < 300'000; ++pid) {
    stream.fork(pid, 1).exit(pid);
    if (pid % 500 == 0) stream.round();
  }
  BOOST_TEST(squeezed(run("pipex report --tasks --memory-limit 32M | sed -n '$p;$='",
                          stream.pipe())) == "299999 299999 1 | sh; 100003");
}

BOOST_AUTO_TEST_CASE(a_long_line_of_descent_is_indented_only_so_far) {
  StreamBuilder stream;
  stream.comm(1, "sh");
  for (i32 pid = 2; pid <= 300; ++pid) stream.fork(pid, pid - 1);
  BOOST_TEST(run("pipex report --tasks | tail -1", stream.pipe()) ==
             "       300      300      299 |" + std::string(200, ' ') + "sh\n");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
