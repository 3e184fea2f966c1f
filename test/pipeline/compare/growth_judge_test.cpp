#include <fmt/core.h>

#include "test/support/judging.h"
#include "test/support/simulated_runs.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(growth_judge_test, Judging)

BOOST_AUTO_TEST_CASE(a_speed_up_passes_and_the_faster_function_is_credited) {
  BOOST_TEST(judged({phases(4000)}, {phases(400)}) == "passed -parse");
  BOOST_TEST(field(".improvements[0] | [.change_period, .path]") ==
             R"([-3600,["app","main","parse"]])");
  BOOST_TEST(judged(Runs(5, phases(4000)), Runs(5, phases(400))) == "passed -parse");
}

BOOST_AUTO_TEST_CASE(a_speed_up_of_most_functions_blames_none_of_the_rest) {
  BOOST_TEST(judged({phases(4000)}, {phases(2000, 1500, 1000)}).starts_with("passed -"));
}

BOOST_AUTO_TEST_CASE(a_speed_up_does_not_hide_a_regression) {
  BOOST_TEST(judged({phases(4000)}, {phases(400, 3001, 2003, 1600)}) == "failed +save -parse");
}

BOOST_AUTO_TEST_CASE(by_share_a_function_fails_when_another_gets_faster) {
  BOOST_TEST(judged({phases(4000)}, {phases(400)}, "--fail-above 15 --by-share") ==
             "failed +draw +sort +save -parse");
  BOOST_TEST(judged({phases(4000)}, {phases(8000, 6002, 4006, 1995)},
                    "--fail-above 1 --by-share") == "passed");
}

BOOST_AUTO_TEST_CASE(the_threshold_is_in_points_of_the_bases_total) {
  // The share of `parse` rises by only 13.8 points.
  const Runs base{phases(3999)};
  BOOST_TEST(judged(base, {phases(6999)}, "--fail-above 30") == "passed");
  BOOST_TEST(judged(base, {phases(6999)}, "--fail-above 29.99") == "failed +parse");
}

BOOST_AUTO_TEST_CASE(more_memory_in_all_functions_is_not_blamed_on_the_machine) {
  const auto in_bytes = [](int times) {
    return fmt::format(R"({{"shared":{{"frames":[{{"name":"a"}},{{"name":"b"}}]}},"profiles":[)"
                       R"({{"unit":"bytes","samples":[[0],[1]],"weights":[{},{}]}}]}})",
                       times * 4000 + 1, times * 3000);
  };
  judged({in_bytes(1)}, {in_bytes(2)});
  BOOST_TEST(contains(field(".notes[]"), "have about 100% more, which suggests more work"));
  judged({in_bytes(2)}, {in_bytes(1)});
  BOOST_TEST(contains(field(".notes[]"), "have about 50% less, which suggests less work"));
}

BOOST_AUTO_TEST_CASE(a_uniformly_slower_machine_fails_only_the_total) {
  const std::string slower = phases(5200, 3901, 2604, 1296);
  BOOST_TEST(judged({phases(4000)}, {slower}) == "passed");
  BOOST_TEST(contains(field(".notes[]"), "Most functions took about 30% longer"));
  BOOST_TEST(judged({phases(4000)}, {slower}, "--fail-above 2 --fail-total-above 5") == "failed");
  BOOST_TEST(judged({phases(4000)}, {phases(5200, 3901, 2604, 2000)}) == "failed +save");
}

BOOST_AUTO_TEST_CASE(if_a_part_kept_its_cost_the_machine_is_not_slower) {
  BOOST_TEST(judged({phases(4000)}, {phases(8000, 6001, 2003, 1995)}) ==
             "failed +parse +draw +save");
}

BOOST_AUTO_TEST_CASE(small_functions_that_kept_their_cost_count_together) {
  const auto runs = [](double factor) {
    return Runs(5, fmt::format("main;draw {:.0f}\nmain;parse {:.0f}\nmain;hash {:.0f}\n"
                               "main;log 37\nmain;find 19\n",
                               141 * factor, 108 * factor, 71 * factor));
  };
  BOOST_TEST(judged(runs(1), runs(1.45)) == "inconclusive");
  BOOST_TEST(judged(runs(1), runs(2)) == "failed +draw +parse +hash");
}

BOOST_AUTO_TEST_CASE(many_functions_that_may_each_have_kept_their_cost_by_chance_fail_nothing) {
  std::string before;
  std::string after;
  for (int function = 0; function < 11; ++function) {
    before += fmt::format("main;f{} {}\n", function, function < 7 ? 50 : 651);
    after += fmt::format("main;f{} {}\n", function, function < 7 ? 53 : 846);
  }
  BOOST_TEST(judged(Runs(5, before), Runs(5, after)) == "inconclusive");
}

BOOST_AUTO_TEST_CASE(noise_between_runs_does_not_show_that_a_part_kept_its_cost) {
  const auto run_of = [](std::initializer_list<int> costs) {
    std::string text;
    for (int function = 0; const int cost : costs)
      text += fmt::format("main;f{} {}\n", ++function, cost);
    return text;
  };
  // All are 25% slower, with 8% of noise.
  BOOST_TEST(judged({run_of({1039, 1352, 1031, 935, 1031, 1063, 821, 867}),
                     run_of({984, 1052, 1000, 1029, 1114, 1095, 925, 1068}),
                     run_of({998, 1104, 1146, 958, 1111, 1211, 907, 929})},
                    {run_of({1311, 1193, 1256, 1142, 1157, 1641, 1215, 1118}),
                     run_of({1357, 1223, 1286, 1155, 1235, 1269, 1075, 1192}),
                     run_of({1228, 1134, 1332, 1284, 1119, 1423, 1110, 1168})}) == "inconclusive");
}

BOOST_AUTO_TEST_CASE(a_function_that_is_most_of_the_program_cannot_excuse_itself) {
  const auto runs = [](int work, int rest) {
    return Runs(5, fmt::format("main;work {}\nmain;log {}\n", work, rest));
  };
  BOOST_TEST(judged(runs(331, 17), runs(419, 18)) == "inconclusive");
  BOOST_TEST(judged(runs(9501, 500), runs(12001, 500)) == "failed +work");
  BOOST_TEST(judged(runs(9501, 500), runs(12351, 650)) == "passed");
}

BOOST_AUTO_TEST_CASE(a_new_function_is_not_taken_for_a_slower_machine) {
  BOOST_TEST(judged(Runs(5, phases(4000)), Runs(5, phases(3999) + "app;main;parse;check 1500\n")) ==
             "failed +check");
  BOOST_TEST(field(".notes") == "[]");
}

BOOST_AUTO_TEST_CASE(folded_files_have_the_noise_of_their_counts_whatever_their_period) {
  const std::string gates = "--fail-above 2 --fail-total-above 5";
  BOOST_TEST(judged({"a 101\nb 99\n"}, {"a 118\nb 95\n"}, gates) == "inconclusive");
  BOOST_TEST(judged({"a 25250000\nb 24750000\n"}, {"a 29500000\nb 23750000\n"}, gates) ==
             "inconclusive");
  BOOST_TEST(judged({"a 10101\nb 9901\n"}, {"a 11801\nb 9502\n"}, gates).starts_with("failed +a"));
}

BOOST_AUTO_TEST_CASE(a_rise_within_noise_is_inconclusive_and_says_how_many_runs_settle_it) {
  const Runs base{phases(3700), phases(4000), phases(4300)};
  const std::string diff = diff_of(base, {phases(4150), phases(4450), phases(4750)});
  BOOST_TEST(field("[.verdict, .failed, .runs_needed]") == R"(["inconclusive",false,14])");
  const Outcome outcome = shell(diff + "--fail-above 2");
  BOOST_TEST(outcome.status == 0);
  BOOST_TEST(contains(outcome.out, "About 14 runs per side are needed to decide."));
}

BOOST_AUTO_TEST_CASE(each_run_is_corrected_for_its_lost_samples_also_through_pprof) {
  const std::string gate = "--fail-total-above 10";
  BOOST_TEST(judged({recorded(1000, 1000)}, {recorded(975, 975, 650)}, gate) == "failed");
  BOOST_TEST(field(".total.change_percent") == "30");
  BOOST_TEST(judged({recorded(750, 750, 500)}, {recorded(1000, 1000)}, gate) == "passed");
  run("pipex export -q base0 -o base.pb.gz && mv base.pb.gz base0");
  BOOST_TEST(field(".total.change_percent") == "0");
  BOOST_TEST(contains(field(".notes[]"), "25.0% of the base's samples were lost"));
}

BOOST_AUTO_TEST_CASE(simulated_runs_keep_to_the_documented_error_rates) {
  using Change = SimulatedRuns::Change;
  SimulatedRuns simulated(1);
  std::map<Change, int> failed;
  std::map<Change, int> named;
  for (int trial = 0; trial < 20; ++trial) {
    for (const Change change : {Change::none, Change::speed_up, Change::regression}) {
      const auto [verdict, is_named] = simulated.judge(5, change, trial % 2 == 0);
      failed[change] += verdict == pipeline::Comparison::Verdict::failed ? 1 : 0;
      named[change] += is_named ? 1 : 0;
    }
  }
  BOOST_TEST(failed[Change::none] + failed[Change::speed_up] <= 1);
  BOOST_TEST(failed[Change::regression] >= 17);
  BOOST_TEST(named[Change::regression] >= 17);
  BOOST_TEST(named[Change::speed_up] >= 17);
}

BOOST_AUTO_TEST_CASE(the_timers_samples_do_not_excuse_a_function_that_is_most_of_the_program) {
  const auto runs = [](int times) {
    return Runs(5, fmt::format("app;main;parse {}\napp;main;plan 31\napp;main;parse;tick {}\n",
                               965 * times, 4 * times));
  };
  BOOST_TEST(judged(runs(1), runs(2)) == "failed +parse");
}

BOOST_AUTO_TEST_CASE(a_function_that_is_the_whole_profile_cannot_be_told_from_the_machine) {
  const Runs base(5, "app;main;parse 997\napp;main;parse;tick 3\n");
  const Runs slower(5, "app;main;parse 1601\napp;main;parse;tick 5\n");
  BOOST_TEST(judged(base, base) == "passed");
  BOOST_TEST(judged(base, slower) == "inconclusive");
  BOOST_TEST(field("[.runs_needed, .notes]") == "[null,[]]");
  BOOST_TEST(field(".reasons | join(\" \")") ==
             "parse grew by 60.40 points, over the limit of 2 points of the base's total, but it "
             "is nearly all of the profile, so a slower machine would look the same. Add "
             "--fail-total-above to fail on it.");
  BOOST_TEST(judged(Runs(5, "app;main;parse 997\napp;main 3\n"),
                    Runs(5, "app;main;renamed 1601\napp;main 3\n")) == "inconclusive");
  BOOST_TEST(field(".runs_needed") == "null");
  BOOST_TEST(judged(base, slower, "--fail-above 2 --fail-total-above 5") == "failed");
  BOOST_TEST(judged(base, slower, "--fail-above 2 --fail-total-above 70") == "passed");
}

BOOST_AUTO_TEST_CASE(a_python_function_that_grows_is_not_taken_for_a_slower_machine) {
  const auto runs = [](int hot, int other) {
    std::string stacks;
    for (const auto& [name, weight] : {std::pair("hot", hot), {"other", other}}) {
      for (const char* leaf : {"eval", "long_add", "object_new"})
        stacks += std::string("python;py::main:/a.py;eval;py::") + name + ":/a.py;" + leaf + ' ' +
                  std::to_string(weight) + '\n';
    }
    return Runs(3, stacks);
  };
  BOOST_TEST(judged(runs(901, 100), runs(1801, 100), "--fail-above 20") == "failed +py::hot:/a.py");
  BOOST_TEST(field(".notes") == "[]");
  BOOST_TEST(judged(runs(901, 100), runs(1801, 200), "--fail-above 20") == "passed");
  BOOST_TEST(field(".notes[0]").starts_with("Most functions took about 100% longer"));
}

BOOST_AUTO_TEST_CASE(the_interpreters_way_to_a_python_function_is_not_compared) {
  const auto runs = [](const std::string& way) {
    return Runs(3, phases(4000) + "app;[truncated];py::a:/a.py;" + way +
                       ";py::b:/a.py;eval;add 3001\n" + "app;main;py::a:/a.py;" + way +
                       ";py::c:/a.py;eval 3001\n");
  };
  BOOST_TEST(judged(runs("eval"), runs("eval;sum;next")) == "passed");
  const auto totals = [this] { return field("[.functions[].name] | sort", "--children"); };
  BOOST_TEST(totals() == R"(["[truncated]","add","app","draw","eval","main","parse","py::a:/a.py",)"
                         R"("py::b:/a.py","py::c:/a.py","save","sort"])");
  const auto page = [&](const char* way) {
    return run(diff_of(runs(way), runs(way)) + "--format html");
  };
  BOOST_TEST((page("eval_[i]") == page("eval")));
  diff_of(Runs(3, phases(4000)), runs("eval;sum"));
  BOOST_TEST(contains(totals(), R"("sum")"));
}

BOOST_AUTO_TEST_CASE(work_that_moves_into_most_functions_is_inconclusive) {
  const Runs base(3, phases(4001, 4001, 4001, 0));
  BOOST_TEST(judged(base, Runs(3, phases(401, 5801, 5801, 0))) == "inconclusive -parse");
  BOOST_TEST(field(".reasons[0]") ==
             "draw grew by 15.00 points, over the limit of 2 points of the base's total, but most "
             "functions grew as much, so a slower machine would look the same.");
  BOOST_TEST(judged(base, Runs(3, phases(401, 5801, 5801, 0)), "--fail-above 20") ==
             "passed -parse");
  // A little slower, and slower in total.
  BOOST_TEST(judged(base, Runs(3, phases(401, 4501, 4501, 0))) == "passed -parse");
  BOOST_TEST(judged(base, Runs(3, phases(7001, 8001, 8001, 0))).starts_with("passed"));
}

BOOST_AUTO_TEST_CASE(a_total_that_fails_names_a_cause_that_is_not_certain) {
  const Runs base{phases(4000), phases(3000), phases(5000)};
  const std::string diff = diff_of(
      base, {phases(4100, 4501, 3003), phases(9000, 4501, 3003), phases(11000, 4501, 3003)});
  const std::string said = shell(diff + "--fail-above 2 --fail-total-above 5").out;
  BOOST_TEST(contains(said, "# The likeliest cause is parse, which grew by "), said);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
