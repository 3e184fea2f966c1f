#include "test/support/judging.h"
#include "test/support/simulated_runs.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(caveats_test, Judging)

BOOST_AUTO_TEST_CASE(a_program_that_crashed_at_its_start_cannot_be_judged) {
  const Runs base(3, phases(4000));
  const Outcome crashed = shell(diff_of(base, Runs(3, "app;main 99\n")) + "--fail-above 2");
  BOOST_TEST(crashed.status == 2);
  BOOST_TEST(
      crashed.out.starts_with("# Cannot judge. A new run has only 99 samples, and under a "));
  BOOST_TEST(field("[.failed, .causes, .improvements]") == "[true,[],[]]");
  BOOST_TEST(judged(base, Runs(3, phases(41, 30, 20, 10))) == "passed");
}

BOOST_AUTO_TEST_CASE(a_run_with_under_a_tenth_of_its_sides_median_cannot_be_judged) {
  const Runs whole(3, phases(4000));
  BOOST_TEST(judged({phases(4000), "app;main;parse 999\n", phases(4000)}, whole) == "cannot_judge");
  BOOST_TEST(field(".reasons[0]").starts_with("base1 has under a tenth of"));
  BOOST_TEST(judged({phases(4000), "app;main;parse 1001\n", phases(4000)}, whole) == "passed");
}

BOOST_AUTO_TEST_CASE(an_empty_run_cannot_be_judged_but_can_be_shown) {
  for (const auto& [base, changed] :
       {std::pair(profile(), started().pipe()), {started().pipe(), profile()}}) {
    const std::string diff = diff_of({base}, {changed});
    BOOST_TEST(shell(diff).status == 0);
    const Outcome outcome = shell(diff + "-q --fail-total-above 100");
    BOOST_TEST(outcome.status == 2);
    BOOST_TEST(contains(outcome.out, "0 has no samples.\n"));
    BOOST_TEST(outcome.err.starts_with("pipex: cannot judge: "));
  }
}

BOOST_AUTO_TEST_CASE(a_damaged_run_cannot_be_judged_even_after_an_export) {
  const std::string whole = recorded(500, 500);
  const std::string diff = diff_of({whole}, {whole.substr(0, whole.size() - 4)}) + "--fail-above 2";
  for (const char* step :
       {"true", "pipex export new0 -o new.pb.gz || [ $? = 3 ]; mv new.pb.gz new0"}) {
    run(step);
    const Outcome outcome = shell(diff);
    BOOST_TEST(outcome.status == 3);
    BOOST_TEST(outcome.out.starts_with("# Cannot judge. new0 is damaged"));
  }
}

BOOST_AUTO_TEST_CASE(an_empty_file_cannot_be_judged) {
  const Outcome outcome = shell(diff_of({phases(4000)}, {""}) + "--fail-above 2");
  BOOST_TEST(outcome.status == 2);
  BOOST_TEST(outcome.out.starts_with("# Cannot judge. new0 has no samples."));
}

BOOST_AUTO_TEST_CASE(functions_cannot_be_judged_if_most_samples_have_no_name) {
  const Runs nameless{"app;main;[app] 5101\napp;main;draw 4900\n"};
  BOOST_TEST(judged(nameless, nameless) == "cannot_judge");
  BOOST_TEST(judged(nameless, nameless, "--fail-total-above 5") == "passed");
  const Runs half_named{"app;main;[app] 4901\napp;main;draw 5100\n"};
  BOOST_TEST(judged(half_named, half_named) == "passed");
  BOOST_TEST(
      contains(field(".notes[]"), "49.0% of the base's samples and 49.0% of the new side's"));
}

BOOST_AUTO_TEST_CASE(counts_and_times_compare_by_share_and_their_totals_not_at_all) {
  const Runs counts{"a 4001\nb 6000\n"};
  const Runs times{"a 1000250000\nb 1500000000\n"};
  BOOST_TEST(judged(counts, times) == "passed");
  BOOST_TEST(field(".by_share") == "true");
  BOOST_TEST(judged(counts, times, "--fail-total-above 5") == "cannot_judge");
  BOOST_TEST(judged(counts, {"a 400101\nb 600000\n"}, "--fail-total-above 5") == "failed");
}

BOOST_AUTO_TEST_CASE(what_weakens_a_verdict_is_in_every_format) {
  const std::string diff = diff_of({recorded(300, 300)}, {recorded(225, 225, 150)});
  for (const char* format : {"text", "markdown", "json", "flamegraph", "html"})
    BOOST_TEST(contains(run(diff + "--fail-above 2 --format " + format), "samples were lost"),
               format);
}

BOOST_AUTO_TEST_CASE(cut_stacks_are_mentioned_and_blame_no_caller) {
  pipeline::RunStacks log({});
  log_run(log, pipeline::kBase, {{"main;parse", 2001}, {"parse", 2000}, {"main;draw", 6000}},
          {.kept_samples = 10001, .cut_stacks = 2000});
  log_run(log, pipeline::kNew, {{"main;parse", 4001}, {"main;draw", 6000}});
  const pipeline::Comparison result(log, {.most_points = 2});
  BOOST_TEST((result.verdict == pipeline::Comparison::Verdict::passed));
  BOOST_TEST(std::ranges::count(result.caveats, pipeline::Caveat::Kind::cut_stacks,
                                &pipeline::Caveat::kind) == 1);
}

BOOST_AUTO_TEST_CASE(runs_of_user_code_alone_cannot_be_judged_against_runs_with_the_kernel) {
  const auto recording = [this](const std::string& event, int in_kernel) {
    StreamBuilder stream = started({});
    stream.event(event);
    for (int i = 0; i < 200; ++i) {
      i < in_kernel
          ? stream.sample({.ip = 0xffffffff81000100, .id = 2, .mode = formats::CpuMode::kernel})
          : stream.sample({.ip = at("parse"), .id = 2});
    }
    return Runs{stream.pipe()};
  };
  BOOST_TEST(judged(recording("cycles:u", 0), recording("cycles", 3)) == "passed");
  BOOST_TEST(judged(recording("cycles", 5), recording("cycles", 5)) == "passed");
  BOOST_TEST(judged(recording("cycles", 5), recording("cycles:u", 0)) == "cannot_judge");
  BOOST_TEST(
      field(".reasons[0]").starts_with("new0 has only user code, but 2.5% of the other runs"));
}

BOOST_AUTO_TEST_CASE(idle_time_is_left_out) {
  for (const std::string idle : {"app;(idle) ", "swapper;do_idle;pv_native_safe_halt_[k] "}) {
    const Runs slow(3, phases(4000) + idle + "10001\n"), fast(3, phases(1000) + idle + "13001\n");
    BOOST_TEST(judged(slow, fast) == "passed -parse");
    BOOST_TEST(field(".notes[]") ==
               "50.0% of the base's samples and 65.0% of the new side's are idle time, and are "
               "left out.");
    BOOST_TEST(judged(fast, slow, "--fail-total-above 5") == "failed +parse");
  }
  const auto interrupted = [](int weight) {
    return Runs(3, phases(4000) + "app;(idle) 9\nswapper;do_idle;net_rx_action " +
                       std::to_string(weight) + '\n');
  };
  BOOST_TEST(judged(interrupted(1000), interrupted(3000)) == "failed +net_rx_action");
  BOOST_TEST(field(".notes") == "[]");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
