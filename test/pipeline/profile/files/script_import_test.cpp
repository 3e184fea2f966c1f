#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(script_import_test, Example)

namespace {
constexpr const char* kTwoSamples =
    "Web Content 2 7/8 [001] 12.500000:         30 cpu-clock:u: \n"
    "\t 4005d6 ns::f(int) (anonymous namespace)::g()+0x16 (/opt/my app (deleted))\n"
    "\t 400100 _Z4drawv+0x1 (/usr/bin/app)\n"
    "\n"
    "sshd: 9/9 [000] 12.600000:         10 cpu-clock:u: \n"
    "\t ffffffff81000010 schedule ([kernel.kallsyms])\n"
    "\t 7f00 [unknown] (/lib/libc.so.6)\n"
    "\n";
constexpr const char* kFold = "pipex export --format folded";
}  // namespace

BOOST_AUTO_TEST_CASE(names_may_hold_blanks_colons_and_parentheses) {
  BOOST_TEST(
      squeezed(run(kFold, kTwoSamples)) ==
      "Web_Content_2;draw;ns::f(int) (anonymous namespace)::g() 30; sshd:;[libc.so.6];schedule 10");
  BOOST_TEST(table("--no-children -g none -s pid,dso", kTwoSamples) ==
             "75.00% 8:Web Content 2 my app (deleted); 25.00% 9:sshd: [kernel.kallsyms]");
  BOOST_TEST(table("--no-children -g none -s sym --pid 9", kTwoSamples) == "25.00% [k] schedule");
}

BOOST_AUTO_TEST_CASE(any_fields_give_the_stacks_of_the_recording) {
  write("in", profile());
  for (const std::string flags :
       {"", "--header", "--ns -F +pid,+srcline", "--show-mmap-events --show-task-events",
        "-F comm,tid,period,event,ip,sym,dso", "-F comm,time,period,ip,sym"})
    BOOST_TEST(run("pipex script -i in " + flags + " | " + kFold) == run(kFold, profile()), flags);
  BOOST_TEST(run("pipex script -i in -G | pipex report -q -s sym") ==
             run("pipex report -q -s sym --no-children -g none -i in"));
}

BOOST_AUTO_TEST_CASE(without_periods_each_sample_counts_once_and_events_stay_apart) {
  const std::string text =
      "dd 7 1.0: cycles: 40 a (/dd)\ndd 7 1.1: cycles: 40 a (/dd)\ndd 7 1.2: faults: 50 b (/dd)\n";
  BOOST_TEST(table("-F period,sym", text) == "2 [.] a; 1 [.] b");
  BOOST_TEST(run(std::string(kFold) + " -e faults", text) == "dd;b 1\n");
}

BOOST_AUTO_TEST_CASE(a_thread_id_is_not_taken_for_a_process_id) {
  const std::string text = "dd 7 1.0: cycles: 40 a (/dd)\n";
  for (const std::string flags : {"--pid 7", "-s tgid"})
    BOOST_TEST(refusal("pipex report " + flags, text) ==
               "standard input: it has no process IDs; print them with `perf script -F +pid`");
  BOOST_TEST(contains(refusal("pipex report --tid 7", "dd 1.0: cycles: 40 a (/dd)\n"),
                      "it has no thread IDs"));
  BOOST_TEST(table("-s tgid,tid", run("pipex export --format pprof", text)) == "100.00% 0:dd 7:dd");
  BOOST_TEST(table("--no-children -g none -s tgid --tid 8", kTwoSamples) ==
             "75.00% 7:Web Content 2");
}

BOOST_AUTO_TEST_CASE(the_default_event_is_the_clock_whichever_sample_comes_first) {
  for (const std::string clock : {"cpu-clock:u", "cpu_core/cycles/P"})
    BOOST_TEST(printed(kFold, "dd 7 1.0: 1 faults: 50 b (/dd)\ndd 7 1.1: 9 " + clock +
                                  ": 40 a (/dd)\n") == "dd;a 9\n");
}

BOOST_AUTO_TEST_CASE(other_fields_are_no_part_of_a_name) {
  for (const char* line :
       {"pool 1     7 [000] U     1.0: cycles:             4005 f+0x1 (/a) ilen: 1 insn: c3",
        "pool 1     7 1.0: disk:seek: fd 3 (x)             4005 f (/a)",
        "pool 1   1.0:          5 faults:     7f0000000000             4005 f (/a)"})
    BOOST_TEST(table("-s comm,dso,sym", line + std::string("\n")) == "100.00% pool 1 a [.] f",
               line);
}

BOOST_AUTO_TEST_CASE(inlined_frames_and_source_lines_are_kept) {
  write("in", inlined_profile());
  for (const std::string flags : {"", "-F +srcline"}) {
    write("text", run("pipex script -i in " + flags));
    BOOST_TEST(stacks(read("text")) == "1 main;host;outer;inner", flags);
    BOOST_TEST(stacks(read("text"), "--no-inline") == "1 main;host", flags);
  }
  BOOST_TEST(table("--no-children -g none -s sym,srcline", read("text")) ==
             "100.00% [.] host source:2");
}

BOOST_AUTO_TEST_CASE(a_frame_with_no_line_has_the_offset_that_the_text_gives_or_none) {
  const std::string text =
      "dd 7 1.0: cycles:\n\t41c f+0x1c (/dd)\n\t606 g+0x6 (/dd)\n  dd[606]\n\t505 main (/dd)\n";
  BOOST_TEST(table("--no-children -g none -s srcline", text) == "100.00% f+28");
  BOOST_TEST(
      contains(run("pipex report --no-children -g folded,srcline", text), " f +28;g +6;main\n"));
  BOOST_TEST(table("--no-children -g none -s srcline", "dd 7 1.0: cycles:\n\t41c f (/dd)\n") ==
             "100.00% f");
}

BOOST_AUTO_TEST_CASE(damage_gives_the_whole_samples_and_exit_3) {
  const std::string text = kTwoSamples;
  const Outcome cut = shell(kFold, text.substr(0, text.find("own] (/lib")));
  BOOST_TEST((cut.status == 3 && cut.out.ends_with("g() 30\n") && !contains(cut.out, "sshd")),
             cut.out);
  BOOST_TEST(contains(cut.err, "line 7: \"7f00 [unkn\" is cut short"), cut.err);
  const Outcome mixed = shell(kFold, "Warning: lost 2 chunks!\n" + text);
  BOOST_TEST((mixed.status == 3 && mixed.out == run(kFold, text)), mixed.err);
  BOOST_TEST(run(std::string("tr '\\n' '\\r' | ") + kFold, text) == run(kFold, text));
  BOOST_TEST(run(kFold, text.substr(0, text.size() - 2)) == run(kFold, text));
}

BOOST_AUTO_TEST_CASE(more_distinct_lines_than_the_memory_limit_holds_change_no_weight) {
  run(R"(seq 150000 | awk '{ printf "app 7 1.0: 2 cycles:\n\t%x f%d+0x%x (/app)\n\t9 main (/app)\n\n", $1, $1 % 3, $1 }' >in)");
  BOOST_TEST(stacks(read("in"), "--memory-limit 32M") ==
             "100000 main;f0; 100000 main;f1; 100000 main;f2");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
