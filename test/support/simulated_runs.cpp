#include "test/support/simulated_runs.h"

#include <fmt/core.h>
#include <cmath>

#include "formats/text/lines.h"

namespace pipex::test {
namespace {
constexpr std::array kPhases{"parse", "tally", "order", "render"};
constexpr double kSamplesInRun = 4000;

// Each phase has five callees. Their weights halve, and those of the phases fall from 40% to 10%.
StackCounts simulated_program() {
  StackCounts program;
  for (double share = 0.4; const char* phase : kPhases) {
    for (int callee = 1; callee <= 5; ++callee)
      program[fmt::format("main;{0};{0}_{1}", phase, callee)] =
          kSamplesInRun * share * std::exp2(-std::min(callee, 4));
    share -= 0.1;
  }
  return program;
}

void add_to_phase(StackCounts& program, const std::string& phase, double samples) {
  const auto is_in_phase = [&phase](const std::string& stack) {
    return stack.starts_with("main;" + phase);
  };
  double sum = 0;
  for (const auto& [stack, count] : program) sum += is_in_phase(stack) ? count : 0;
  for (auto& [stack, count] : program) count *= is_in_phase(stack) ? 1 + samples / sum : 1;
}
}  // namespace

void log_run(pipeline::RunStacks& log, pipeline::Side side, const StackCounts& counts,
             const pipeline::Quality& quality) {
  pipeline::Profile profile;
  profile.events = {{.name = "events"}};
  profile.quality = quality;
  for (const auto& [names, count] : counts) {
    pipeline::ProfileEntry entry{.label = profile.labels.intern({})};
    for (const std::string_view name : formats::split(names, ";")) {
      entry.leaf = profile.frames.intern({.function = profile.texts.intern(name)});
      entry.stack = profile.stacks.intern({entry.stack, entry.leaf});
    }
    const auto samples = static_cast<u64>(std::llround(count));
    profile.entries.intern(entry, {samples, samples});
  }
  log.begin_run(side, fmt::format("run{}", log.runs().size()), false);
  log.add(profile);
  log.end_run(profile, {true});
}

// The machine's speed varies by 2% from run to run, and each function's by 3% beside that. A
// disturbed run takes 1.5 to 4 times as long, in all phases or in one.
StackCounts SimulatedRuns::draw_run(const StackCounts& program, bool is_disturbed) {
  StackCounts run = program;
  double machine = std::lognormal_distribution(0.0, 0.02)(random_);
  if (is_disturbed) {
    const double factor = std::uniform_real_distribution(1.5, 4.0)(random_);
    if (random_() % 2 == 0) {
      machine *= factor;
    } else {
      add_to_phase(run, kPhases.at(random_() % kPhases.size()), (factor - 1) * kSamplesInRun);
    }
  }
  for (auto& [stack, count] : run)
    count = std::poisson_distribution(count * machine *
                                      std::lognormal_distribution(0.0, 0.03)(random_))(random_);
  return run;
}

// A speed-up halves one phase, and a regression adds 6% of the total to one.
SimulatedRuns::Outcome SimulatedRuns::judge(std::size_t runs_a_side, Change change,
                                            bool has_disturbed_run) {
  std::array programs{simulated_program(), simulated_program()};
  const std::size_t phase = random_() % kPhases.size();
  if (change != Change::none)
    add_to_phase(
        programs[pipeline::kNew], kPhases.at(phase),
        kSamplesInRun *
            (change == Change::regression ? 0.06 : -0.05 * static_cast<double>(4 - phase)));
  const std::size_t disturbed = random_() % (2 * runs_a_side);
  pipeline::RunStacks log({});
  for (const pipeline::Side side : pipeline::kSides) {
    for (std::size_t run = 0; run < runs_a_side; ++run)
      log_run(log, side,
              draw_run(programs[side], has_disturbed_run && log.runs().size() == disturbed));
  }
  const pipeline::Comparison result(log, {.most_points = 2, .most_total_percent = 5});
  const auto& sites = change == Change::speed_up ? result.improvements : result.causes;
  return {result.verdict, !sites.empty() && sites[0].function.name.starts_with(kPhases.at(phase))};
}

}  // namespace pipex::test
