#include "pipeline/views/diff/matched_runs.h"

namespace pipex::pipeline {

MatchedRuns::MatchedRuns(const RunLog& given_log)
    : log(given_log), matching_(log.names(), find_uses()) {}

double MatchedRuns::percent_of(const RunLog::Stack& stack) const {
  const RunLog::Run& run = log.runs()[stack.run];
  return static_cast<double>(100 * stack.period / run.total) /
         static_cast<double>(run_counts_[run.side]);
}

// The first frame of a folded stack is a function if no other input has commands, or if one has a
// function of that name and no such command.
std::vector<NameUse> MatchedRuns::find_uses() {
  constexpr std::size_t kBitsPerSide = 32;
  std::vector<u64> run_bits;
  for (const RunLog::Run& run : log.runs()) {
    std::size_t& count = run_counts_[run.side];
    run_bits.push_back(count < kBitsPerSide ? u64{1} << (run.side * kBitsPerSide + count) : 0);
    count += run.total > 0 ? 1 : 0;
  }
  std::vector<NameUse> uses(log.names().size());
  std::vector<NameUse> uses_as_root(uses.size());
  std::vector<bool> is_command(uses.size());
  SeenInStack seen(uses.size());
  log.for_each([&](const RunLog::Stack& stack) {
    const RunLog::Run& run = log.runs()[stack.run];
    const double percent = percent_of(stack);
    const auto note = [&](NameUse& use) {
      use.percent[run.side] += percent;
      use.runs |= run_bits[stack.run];
    };
    seen.next_stack();
    for (const u32 frame : stack.frames) {
      if (seen.is_first(frame & ~RunLog::kInlined)) note(uses[frame & ~RunLog::kInlined]);
    }
    if (run.is_folded) note(uses_as_root[stack.command]);
    if (!run.is_folded && stack.command != 0) is_command[stack.command] = true;
  });
  const bool has_commands = std::ranges::find(is_command, true) != is_command.end();
  is_root_a_function_.resize(uses.size());
  for (StringId name = 1; name < uses.size(); ++name) {
    NameUse& use = uses[name];
    if (has_commands && (is_command[name] || use.percent[0] + use.percent[1] == 0)) continue;
    is_root_a_function_[name] = true;
    for (const Side side : kSides) use.percent[side] += uses_as_root[name].percent[side];
    use.runs |= uses_as_root[name].runs;
  }
  return uses;
}

void MatchedRuns::for_each(const std::function<void(const Stack&)>& visit) const {
  std::vector<u32> functions;
  log.for_each([&](const RunLog::Stack& stack) {
    const RunLog::Run& run = log.runs()[stack.run];
    const std::vector<u32>& function_of = matching_.function_of[run.side];
    const bool has_root = starts_with_function(stack);
    functions.clear();
    if (has_root) functions.push_back(function_of[stack.command]);
    for (const u32 frame : stack.frames)
      functions.push_back(function_of[frame & ~RunLog::kInlined]);
    visit({.side = run.side,
           .run = stack.run,
           .command = log.names()[has_root ? 0 : stack.command],
           .samples = run.samples > 0 ? stack.samples : 0,
           .period = static_cast<double>(stack.period),
           .percent = percent_of(stack),
           .functions = functions,
           .frames = stack.frames});
  });
}

long double MatchedRuns::mean_total(Side side) const {
  long double sum = 0;
  for (const RunLog::Run& run : log.runs()) sum += run.side == side ? run.total : 0;
  return sum / std::max<std::size_t>(run_counts_[side], 1);
}

RunLog::Loss MatchedRuns::loss() const {
  RunLog::Loss worst = RunLog::Loss::none;
  for (const RunLog::Run& run : log.runs()) worst = std::max(worst, run.loss);
  return worst;
}

}  // namespace pipex::pipeline
