#include <random>

#include "test/support/over_time.h"
#include "test/support/switches.h"

namespace pipex::test {
struct SpikeRuns : Example {
  // "NAME TIME TID" of each.
  std::string spikes(const std::string& stream, const std::string& flags = "") const {
    return squeezed(run("pipex report --spikes --format json " + flags +
                            R"jq( | jq -r '.spikes[] | "\(.name) \(.time) \(.tid)"')jq",
                        stream));
  }
  std::string usual_work() { return random() % 2 == 0 ? "main;parse" : "main;parse;release"; }

  std::mt19937 random{1};
};

namespace {
bool is_during(u64 now, u64 start, u64 length) { return now - start < length; }
}  // namespace

BOOST_FIXTURE_TEST_SUITE(spikes_test, SpikeRuns)

BOOST_AUTO_TEST_CASE(spikes_of_a_pruned_profile_come_with_a_warning) {
  const std::string stream = over_time(*this, 6000, 1, [this](u64, i32) {
    std::string stack = "main";
    for (int depth = 0; depth < 30; ++depth) stack += random() % 2 == 0 ? ";parse" : ";draw";
    return stack;
  });
  BOOST_TEST(contains(shell("pipex report --spikes --memory-limit 32M", stream).err, "too low"));
  BOOST_TEST(!contains(shell("pipex report --spikes", stream).err, "too low"));
}

BOOST_AUTO_TEST_CASE(a_spike_is_named_by_its_innermost_function_and_listed_once) {
  const std::string stream = over_time(*this, 3000, 1, [this](u64 now, i32) {
    if (!is_during(now, 1000, 200) && !is_during(now, 2000, 50)) return usual_work();
    return std::string(now % 2 == 0 ? "main;draw;_ZN2ui5paintEv;alloc"
                                    : "main;draw;_ZN2ui5paintEv");
  });
  BOOST_TEST(spikes(stream) == "ui::paint +1,+1.2 null; ui::paint +2,+2.05 null");
  BOOST_TEST(spikes(stream, "--time +1.5,") == "ui::paint +2,+2.05 null");
  BOOST_TEST(spikes(stream, "--hide paint") == "draw +1,+1.2 null; draw +2,+2.05 null");
  BOOST_TEST(run("pipex report --spikes -q --time ,+1.9", stream) ==
             "   +1.00 s   200 ms    200 ms      0 ns  ui::paint\n"
             "    main > draw > ui::paint\n"
             "    --time +1,+1.2\n");
}

BOOST_AUTO_TEST_CASE(one_thread_of_many_can_spike_in_a_function_that_all_of_them_use) {
  const std::string stream = over_time(*this, 1500, 24, [this](u64 now, i32 tid) {
    return (tid == 9 && is_during(now, 700, 100)) || random() % 10 == 0 ? "main;draw"
                                                                        : "main;parse";
  });
  BOOST_TEST(spikes(stream) == "draw +0.7,+0.8 9");
  BOOST_TEST(contains(run("pipex report --spikes", stream), "--time +0.7,+0.8 --tid 9\n"));
}

BOOST_AUTO_TEST_CASE(a_helper_that_others_call_too_does_not_name_the_spike) {
  BOOST_TEST(spikes(over_time(*this, 3000, 1, [](u64 now, i32) {
               return is_during(now, 1500, 100) ? "main;draw;alloc"
                      : now % 7 == 0            ? "main;parse;alloc"
                                                : "main;parse";
             })) == "draw +1.5,+1.6 null");
}

BOOST_AUTO_TEST_CASE(a_stall_is_a_spike_under_wall_and_a_few_rare_samples_are_not) {
  constexpr u64 kInterval = 10'000'000;
  SwitchStream stream(*this);
  for (u64 step = 0; step < 600; ++step) {
    if (step == 400) stream.sleeps(399 * kInterval, "main;draw").arrives(429 * kInterval);
    if (is_during(step, 400, 30)) continue;
    stream.runs(step * kInterval, is_during(step, 200, 3) ? "main;alloc" : "main;parse");
  }
  BOOST_TEST(run("pipex report --spikes -q | tail -n +2", stream.pipe()) ==
             "    main > draw\n    --wall --time +3.99,+4.29\n");
}

BOOST_AUTO_TEST_CASE(a_burst_of_work_in_an_idle_program_is_a_spike) {
  BOOST_TEST(spikes(over_time(*this, 3000, 1, [](u64 now, i32) {
               return is_during(now, 1500, 100) ? "main;draw" : now % 100 == 0 ? "main;parse" : "";
             })) == "draw +1.5,+1.6 null");
}

BOOST_AUTO_TEST_CASE(chance_start_up_long_phases_and_regular_bursts_are_no_spikes) {
  const std::vector<std::function<bool(u64)>> when_it_draws{
      [this](u64) { return random() % 5 == 0; },
      [](u64 now) { return now < 200 || now > 2900; },
      [](u64 now) { return is_during(now, 1000, 900); },
      [](u64 now) { return now % 200 < 30; },
      [](u64 now) { return now % 700 > 450; },
      [](u64 now) { return is_during(now, 1000, 10); }};
  for (const auto& draws : when_it_draws)
    BOOST_TEST(spikes(over_time(
                   *this, 3000, 1,
                   [&](u64 now, i32) { return draws(now) ? "main;draw" : usual_work(); })) == "",
               &draws - when_it_draws.data());
  BOOST_TEST(run("pipex report --spikes", profile()).starts_with("No spikes"));
}

BOOST_AUTO_TEST_CASE(among_regular_bursts_a_far_longer_one_is_a_spike) {
  BOOST_TEST(spikes(over_time(*this, 4000, 1, [this](u64 now, i32) {
               return now % 200 < 20 || is_during(now, 2000, 300) ? "main;draw" : usual_work();
             })) == "draw +2,+2.3 null");
}

BOOST_AUTO_TEST_CASE(what_has_no_times_and_flags_of_the_table_are_refused) {
  write("a.folded", "main 1\n");
  BOOST_TEST(refusal("pipex report --spikes a.folded") ==
             "a.folded is a folded file, and --spikes needs the timestamps of a recording; use "
             "`pipex record`");
  write("in", profile());
  BOOST_TEST(refusal("pipex report --spikes in in") ==
             "--spikes needs a single recording as input");
  BOOST_TEST(refusal("pipex report --spikes -s dso in") ==
             "--sort=dso cannot be used with --spikes or --longest");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
