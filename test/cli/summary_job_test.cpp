#include <fmt/core.h>

#include "formats/text/escape.h"
#include "formats/text/lines.h"
#include "test/support/over_time.h"
#include "test/support/switches.h"

namespace pipex::test {
namespace {
std::string on_terminal(const Example& example, const std::string& line, int columns = 80) {
  Example::write("line", line);
  return example.run("NO_COLOR=1 TERM=dumb script -qec 'stty cols " + std::to_string(columns) +
                     "; . ./line' /dev/null | tr -d '\\r'");
}
}  // namespace

BOOST_FIXTURE_TEST_SUITE(summary_job_test, Example)

BOOST_AUTO_TEST_CASE(a_terminal_gets_the_main_facts_and_what_to_try_next) {
  write("my file",
        "main;load;std::vector<int>::push_back;grow 50\nmain;load;read 9\nmain;run;step;step "
        "40\nmain;[unknown] 1\n");
  BOOST_TEST("\n" + on_terminal(*this, "pipex report 'my file'") == R"(
100 of weight

   Self   Total  Hottest functions, by self time
  50.0%   50.0%  grow
  40.0%   40.0%  step
   9.0%    9.0%  read
   1.0%    1.0%  [unknown]

   Self   Total  By total time, including callees
   0.0%  100.0%  main
   0.0%   59.0%  load
  50.0%   50.0%  grow
   0.0%   40.0%  run
  40.0%   40.0%  step
   9.0%    9.0%  read
   1.0%    1.0%  [unknown]

  Total  Main call paths through your own code
 100.0%  main
  59.0%    load
  50.0%      grow
   9.0%      read
  40.0%    run > step

Problems with this profile
  1.0% is in code with no names

Try next
  pipex export -i 'my file' -o profile.html  # a flame graph
  pipex report -i 'my file' --stdio          # perf's full report
)");
}

BOOST_AUTO_TEST_CASE(a_layout_flag_or_a_pipe_gets_perfs_report) {
  write("in", profile());
  BOOST_TEST(on_terminal(*this, "pipex report in").starts_with("app: 200 ns of cpu-clock"));
  for (const std::string flags :
       {"--stdio", "-n", "-s sym", "-g none", "--no-children", "--header", "| cat"})
    BOOST_TEST(on_terminal(*this, "pipex report in " + flags) == run("pipex report in " + flags),
               flags);
}

BOOST_AUTO_TEST_CASE(long_names_and_warnings_fit_the_screen) {
  std::string stacks = "#a 1\n";
  for (int i = 1; i < 40; ++i) {
    const std::string name = std::string(2000, 'f') + std::to_string(i);
    stacks += fmt::format("main;a{0};b;c;d{0} {1}\n", name, i);
  }
  write("in", stacks);
  const std::string screen = on_terminal(*this, "pipex report in", 50);
  BOOST_TEST(occurrences(screen, "\n") == 39U);
  BOOST_TEST(contains(screen, "Problems with this profile\n  in: line 1 is read as a"), screen);
  for (const std::string_view line : formats::split(screen, "\n"))
    BOOST_TEST(formats::character_count(line) <= 50U, line);
}

BOOST_AUTO_TEST_CASE(a_recording_of_waits_shows_them_without_a_flag) {
  SwitchStream stream(*this);
  stream.arrives(0).runs(1000, "main;draw").sleeps(1000, "main;parse").arrives(4000);
  write("in", stream.pipe());
  const std::string screen = on_terminal(*this, "pipex report in");
  BOOST_TEST(contains(screen, "\n25.0% running, 75.0% sleeping\n"), screen);
  BOOST_TEST(contains(screen, "75.0%   75.0%  parse"), screen);
  BOOST_TEST(contains(screen, "pipex export --wall -i in"), screen);
}

BOOST_AUTO_TEST_CASE(merged_recordings_of_waits_show_them_too) {
  SwitchStream stream(*this);
  stream.arrives(0).runs(1000, "main;draw").sleeps(1000, "main;parse").arrives(4000);
  write("a", stream.pipe());
  write("b", stream.pipe());
  write("plain", profile());
  const std::string screen = on_terminal(*this, "pipex report a b");
  BOOST_TEST(screen.starts_with("app: 8.00 µs of wall time"), screen);
  BOOST_TEST(contains(screen, "pipex export --wall a b "), screen);
  BOOST_TEST(contains(on_terminal(*this, "pipex report a plain || true"),
                      "a has the time spent waiting, and plain does not; "));
  BOOST_TEST(contains(on_terminal(*this, "pipex report plain a"), " of cpu-clock"));
}

BOOST_AUTO_TEST_CASE(a_wait_is_selected_by_the_function_that_it_is_shown_in) {
  constexpr u64 kInKernel = kKernelText + 4;
  SwitchStream stream(*this);
  stream.arrives(0).runs(1000, "main;draw").at(SwitchStream::kStart + 1000);
  stream.sample({.ip = kInKernel,
                 .id = 2,
                 .mode = CpuMode::kernel,
                 .chain = {formats::context::kKernel, kInKernel, formats::context::kUser,
                           at("alloc"), at("main")}});
  stream.at(SwitchStream::kStart + 1000).side(RecordType::context_switch, 0x2000, stream.fields());
  write("in", stream.arrives(4000).pipe());
  run("pipex export --wall in -o in.pb.gz");
  for (const char* words : {"in -S alloc", "in -d libc.so", "in.pb.gz -S alloc"}) {
    const std::string screen = on_terminal(*this, std::string("pipex report ") + words);
    BOOST_TEST(contains(screen, "\nThe selection is 75.0% of that.\n"), screen);
  }
  BOOST_TEST(contains(run("pipex report in --longest 1 -S alloc"), " in main > alloc\n"));
}

BOOST_AUTO_TEST_CASE(time_without_a_sample_is_not_blamed_on_missing_names) {
  SwitchStream stream(*this);
  for (u64 turn = 0; turn < 20; ++turn)
    stream.arrives(2 * turn * kMillisecond).sleeps((2 * turn + 1) * kMillisecond, "main;draw");
  write("in", stream.arrives(40 * kMillisecond).pipe());
  const std::string screen = on_terminal(*this, "pipex report in");
  BOOST_TEST(contains(screen, "  50.0% of the time has no sample, and is shown as [unknown]\n"),
             screen);
  BOOST_TEST(!contains(screen, "no names"), screen);
}

BOOST_AUTO_TEST_CASE(a_script_is_shown_without_its_interpreter_and_summed_over_processes) {
  const auto sample = [](int pid, const std::string& function) {
    return fmt::format(
        "python {0} 1.{0}: cpu-clock:\n\t10 _PyEval_EvalFrameDefault (/a/python3.13)\n"
        "\t20 {1} (/tmp/perf-{0}.map)\n\t30 Py_RunMain (/a/python3.13)\n\n",
        pid, function);
  };
  write("in", sample(7, "py::work") + sample(8, "py::work") + sample(8, "Interpreter"));
  const std::string screen = on_terminal(*this, "pipex report in");
  BOOST_TEST(contains(screen, R"(including callees
   0.0%   66.7%  py::work  [JIT]

  Total  Main call paths through your own code
  66.7%  py::work

Try next)"),
             screen);

  write("in", sample(7, "[unknown]"));
  const std::string without_names = on_terminal(*this, "pipex report in");
  BOOST_TEST(contains(without_names, "%  Py_RunMain > _PyEval_EvalFrameDefault\n"), without_names);
  BOOST_TEST(contains(without_names, "Python's functions have no names"), without_names);
}

BOOST_AUTO_TEST_CASE(a_cold_part_counts_as_its_function_if_that_is_there) {
  write("in", "main;serve 20\nmain;serve.cold;log 70\nmain;pkg.cold 10\n");
  const std::string screen = on_terminal(*this, "pipex report in");
  BOOST_TEST(contains(screen, "  20.0%   90.0%  serve\n"), screen);
  BOOST_TEST(contains(screen, "  10.0%   10.0%  pkg.cold\n"), screen);
}

BOOST_AUTO_TEST_CASE(the_elapsed_time_of_a_selection_is_not_given_as_the_whole_runs) {
  write("in", profile());
  BOOST_TEST(contains(on_terminal(*this, "pipex report in"), ", over "));
  BOOST_TEST(!contains(on_terminal(*this, "pipex report in -S parse"), ", over "));
}

BOOST_AUTO_TEST_CASE(the_suggested_commands_keep_the_selection_and_work) {
  write("in", profile());
  const std::string screen = on_terminal(*this, "pipex report in --focus 'dr.*w'", 120);
  BOOST_TEST(contains(screen, "\nThe selection is 35.0% of that.\n"), screen);
  BOOST_TEST(!contains(run(screen.substr(screen.find("  pipex export"))), "parse"));
  BOOST_TEST(!contains(on_terminal(*this, "cat in | pipex report"), "Try next"));
}

BOOST_AUTO_TEST_CASE(a_pattern_that_matches_nothing_gets_the_nearest_names_for_a_table) {
  write("in", profile());
  BOOST_TEST(on_terminal(*this, "pipex report in --focus prase").ends_with(R"(

Why there is no table
  --focus 'prase' matches nothing; the nearest name is 'parse'
)"));
}

BOOST_AUTO_TEST_CASE(an_event_can_be_picked) {
  StreamBuilder stream = started({});
  stream.event("misses").sample({.ip = at("parse")}).sample({.ip = at("draw"), .id = 2});
  write("in", stream.pipe());
  BOOST_TEST(table("-s sym -e misses", read("in")) == "100.00% [.] draw");
  const std::string screen = on_terminal(*this, "pipex report in -e misses");
  BOOST_TEST((contains(screen, "%  draw") && !contains(screen, "parse")), screen);
  BOOST_TEST(contains(refusal("pipex report in -e faults"), "has no unique event named 'faults'"));
}

BOOST_AUTO_TEST_CASE(a_long_report_goes_through_the_pager_unless_that_is_off_or_missing) {
  write("in", profile());
  const std::string plain = run("pipex report in");
  BOOST_TEST(
      on_terminal(*this, "PERF_PAGER='sleep 0.2; wc -c' pipex report in --stdio; echo end") ==
      std::to_string(plain.size()) + "\nend\n");
  BOOST_TEST(on_terminal(*this, "PERF_PAGER=wc pipex --no-pager report in --stdio") == plain);
  BOOST_TEST(on_terminal(*this, "PERF_PAGER=missing pipex report in --stdio").ends_with(plain));
}

BOOST_AUTO_TEST_CASE(samples_and_comparisons_are_paged_too_and_warnings_wait_for_the_pager) {
  write("in", profile());
  for (const std::string line : {"pipex script -i in", "pipex diff -q in in"})
    BOOST_TEST(on_terminal(*this, "PERF_PAGER='wc -c' " + line) == run(line + " | wc -c"), line);
  BOOST_TEST(on_terminal(*this, "PERF_PAGER='sleep 0.2; wc -l' pipex script -i in --pid 1") ==
             "0\npipex: warning: the selection matches no samples\n");
}

BOOST_AUTO_TEST_CASE(a_spike_is_mentioned_with_the_command_that_lists_it) {
  write("in", over_time(*this, 1000, 1,
                        [](u64 now, i32) { return now / 100 == 5 ? "main;draw" : "main;parse"; }));
  const std::string screen = on_terminal(*this, "pipex report in");
  BOOST_TEST(contains(screen, "\n1 spike of 100 ms at +0.50 s, in draw\n"), screen);
  BOOST_TEST(contains(screen, "pipex report -i in --spikes"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
