#include "pipeline/compare/matched_runs.h"

#include <map>

#include "formats/text/runtime_names.h"
#include "formats/text/stable_name.h"
#include "pipeline/symbols/location.h"

namespace pipex::pipeline {

MatchedRuns::MatchedRuns(const RunStacks& given_log, RunWeights::Basis basis)
    : log(given_log), weights(log, basis), matching_(log, find_uses()) {
  match_commands();
  find_python_functions();
}

void MatchedRuns::find_python_functions() {
  std::vector<bool> is_python(size());
  for (u32 function = 1; function < size(); ++function)
    is_python[function] = formats::is_python_function(name(function));
  std::array<bool, 2> has_some{};
  if (!contains(is_python, true)) return;
  for_each([&](const Stack& stack) {
    has_some[stack.side] |=
        std::ranges::any_of(stack.functions, [&](u32 at) { return is_python[at]; });
  });
  if (has_some[kBase] && has_some[kNew]) is_python_ = std::move(is_python);
}

// The first frame of a folded stack is a function if no other input has commands, or if one has a
// function of that name and no such command.
std::vector<NameUse> MatchedRuns::find_uses() {
  constexpr std::size_t kBitsPerSide = 32;
  std::vector<u64> run_bits;
  std::array<std::size_t, 2> counts{};
  for (const RunStacks::Run& run : log.runs()) {
    run_bits.push_back(counts[run.side] < kBitsPerSide
                           ? u64{1} << (run.side * kBitsPerSide + counts[run.side])
                           : 0);
    counts[run.side] += run.total > 0 ? 1 : 0;
  }
  const InternTable<RunStacks::Name>& names = log.names();
  std::vector<NameUse> uses(names.size());
  std::map<RunStacks::NameId, NameUse> uses_as_root;
  std::vector<bool> is_command(names.size());
  SeenInStack seen;
  log.for_each([&](const RunStacks::Stack& stack) {
    const RunStacks::Run& run = log.runs()[stack.run];
    const double percent =
        weights.percent_of(stack.period * weights.points_per_period(stack.run), run.side);
    const auto note = [&](NameUse& use) {
      use.percent[run.side] += percent;
      use.runs |= run_bits[stack.run];
    };
    seen.next_stack();
    for (const u32 frame : stack.frames) {
      if (seen.is_first(frame & ~RunStacks::kInlined)) note(uses[frame & ~RunStacks::kInlined]);
    }
    const RunStacks::NameId leaf = stack.frames.back() & ~RunStacks::kInlined;
    uses[leaf].self_percent[run.side] += percent;
    if (leaf != 0 && names[leaf].is_unnamed()) unnamed_percent_[run.side] += percent;
    if (run.is_folded) note(uses_as_root[stack.command]);
    if (!run.is_folded && stack.command != 0) is_command[stack.command] = true;
  });
  const bool has_commands = contains(is_command, true);
  std::vector<bool> is_function_text;
  for (RunStacks::NameId name = 1; name < names.size(); ++name) {
    is_function_text.resize(std::max<std::size_t>(is_function_text.size(), names[name].text + 1));
    if (uses[name].weight() > 0) is_function_text[names[name].text] = true;
  }
  is_root_a_function_.resize(names.size());
  for (const auto& [name, use] : uses_as_root) {
    if (name == 0 || (has_commands && (is_command[name] || !is_function_text[names[name].text])))
      continue;
    is_root_a_function_[name] = true;
    uses[name] += use;
  }
  return uses;
}

// Two builds of a program often have two names, so the heaviest commands that each side alone has
// are taken to be one.
void MatchedRuns::match_commands() {
  const formats::NameStabilizer stabilize;
  std::map<StringId, std::array<double, 2>> periods;
  log.for_each([&](const RunStacks::Stack& stack) {
    if (stack.command == 0 || starts_with_function(stack)) return;
    const auto [command, is_new] = commands_.try_emplace(stack.command);
    if (is_new)
      command->second =
          matching_.texts.intern(stabilize(log.text(log.names()[stack.command].text)).name);
    periods[command->second][log.runs()[stack.run].side] += stack.period;
  });
  std::array<StringId, 2> one_sided{};
  std::array<double, 2> most{};
  for (const auto& [command, period] : periods) {
    for (const Side side : kSides) {
      if (period[other_side(side)] == 0 && period[side] > most[side])
        std::tie(one_sided[side], most[side]) = std::pair(command, period[side]);
    }
  }
  for (auto& [name, command] : commands_) {
    if (command == one_sided[kBase] && one_sided[kNew] != 0) command = one_sided[kNew];
  }
}

void MatchedRuns::for_each(const std::function<void(const Stack&)>& visit) const {
  std::vector<u32> functions;
  std::vector<bool> is_inlined;
  log.for_each([&](const RunStacks::Stack& stack) {
    if (!weights.counts(stack.run)) return;
    const RunStacks::Run& run = log.runs()[stack.run];
    functions.clear();
    is_inlined.clear();
    const auto add = [&](u32 frame) {
      const u32 function = matching_.function_of[run.side][frame & ~RunStacks::kInlined];
      if (is_unnamed(function) && !functions.empty() && functions.back() == function) return;
      // The interpreter's frames between Python functions change with any edit, so drop them.
      while (is_python(function) && !functions.empty() && !is_python(functions.back()) &&
             name(functions.back()) != kTruncatedName.text) {
        functions.pop_back();
        is_inlined.pop_back();
      }
      functions.push_back(function);
      is_inlined.push_back((frame & RunStacks::kInlined) != 0);
    };
    const bool has_root = starts_with_function(stack);
    if (has_root) add(stack.command);
    for (const u32 frame : stack.frames) add(frame);
    visit({.side = run.side,
           .run = stack.run,
           .command = has_root || stack.command == 0 ? "" : text(commands_.at(stack.command)),
           .samples = run.has_counts ? stack.samples : 0,
           .period = stack.period,
           .points = stack.period * weights.points_per_period(stack.run),
           .functions = functions,
           .is_inlined = is_inlined});
  });
}

}  // namespace pipex::pipeline
