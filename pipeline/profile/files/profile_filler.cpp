#include "pipeline/profile/files/profile_filler.h"

#include <algorithm>

#include "formats/errors.h"
#include "pipeline/core/backwards.h"

namespace pipex::pipeline {

ProfileFiller::ProfileFiller(const ImportOptions& options, MemoryBudget& budget, Profile& profile)
    : options_(options),
      reshaper_(Reshaper::take_part(options.reshaping, options_.details, options_.pruning,
                                    options_.selection)),
      budget_(budget),
      profile_(profile),
      charge_(budget, Owner::results) {
  options_.pruning.fit_to(options.details);
}

// Pruning must wait for the end of the stack.
void ProfileFiller::check_room() const {
  constexpr u64 kBytesPerFrame = 24;
  const u64 bytes = profile_.memory_use() + frames_.size() * kBytesPerFrame;
  const u64 room = budget_.quota(quotas::kProfile);
  if (bytes > room + budget_.quota(quotas::kImportedStack))
    throw formats::UnusableFile("one of its stacks does not fit " +
                                budget_.advice(quotas::kImportedStack, 2 * bytes));
}

FrameId ProfileFiller::frame(ProfileFrame frame) {
  check_room();
  const Details details = options_.details;
  const u64 address = frame.offset;
  if (!details.has(Detail::addresses) && (frame.function != 0 || details.has(Detail::names_only)))
    frame.offset = 0;
  if (!details.has(Detail::lines)) frame.file = 0;
  if (frame.file == 0) frame.line = 0;
  if (!details.has(Detail::origins)) frame.symbol = frame.defining_file = 0;
  return profile_.frames.intern(frame, address);
}

void ProfileFiller::push(FrameId frame) {
  constexpr std::size_t kFramesBetweenChecks = 4096;
  frames_.push_back(frame);
  if (frames_.size() % kFramesBetweenChecks == 0) check_room();
}

// The outer function, at the line of the innermost.
FrameId ProfileFiller::leaf() {
  const ProfileFrame& innermost = profile_.frames[frames_.back()];
  if (!innermost.is_inlined) return frames_.back();
  for (const FrameId id : backwards(frames_)) {
    ProfileFrame outer = profile_.frames[id];
    if (outer.is_inlined) continue;
    outer.file = innermost.file;
    outer.line = innermost.line;
    return profile_.frames.intern(outer, profile_.frames.value(id));
  }
  return frames_.back();
}

bool ProfileFiller::is_in_selected_place(FrameId leaf) const {
  const Selection& selection = options_.selection;
  const auto is_selected = [&](FrameId id) {
    const ProfileFrame& frame = profile_.frames[id];
    const ProfileModule& module = profile_.module_of(frame);
    return selection.has_place(profile_.texts[module.name], profile_.texts[module.path],
                               profile_.texts[frame.function]);
  };
  return is_selected(leaf) ||
         (selection.looks_at_callers && std::ranges::any_of(frames_, is_selected));
}

StackId ProfileFiller::stack() {
  if (!options_.details.has(Detail::stacks)) return 0;
  // As in a recording, the limit counts addresses, whatever is inlined at each.
  std::size_t first = frames_.size();
  for (std::size_t count = 0; first > 0 && count < options_.most_frames;)
    count += profile_.frames[frames_[--first]].is_inlined ? 0 : 1;
  StackId stack = 0;
  for (const FrameId id : std::span(frames_).subspan(first)) {
    if (options_.inlines || !profile_.frames[id].is_inlined)
      stack = profile_.stacks.intern({stack, id});
  }
  return stack;
}

void ProfileFiller::end_stack(std::string_view command, Label label,
                              std::span<const Weight> weights) {
  if (frames_.empty()) push(frame({.mode = formats::CpuMode::user}));
  const FrameId outer = leaf();
  const bool is_selected =
      options_.selection.has_task(label.pid, label.tid, command) && is_in_selected_place(outer);
  const StackId whole = is_selected ? stack() : 0;
  frames_.clear();
  if (command.empty()) label.has_no_command = 1;
  if (options_.details.has_any({Detail::comm, Detail::thread}))
    label.comm = profile_.texts.intern(command);
  if (!options_.details.has(Detail::thread)) label.pid = label.tid = 0;
  period_guesses_.resize(weights.size());
  for (label.event = 0; label.event < weights.size(); ++label.event) {
    const Weight& weight = weights[label.event];
    Weight& total = profile_.total_of(label.event);
    if (__builtin_add_overflow(total.period, weight.period, &total.period) ||
        __builtin_add_overflow(total.samples, weight.samples, &total.samples))
      throw formats::UnusableFile("the weights add up to more than 64 bits can hold");
    if (const ProfileEvent& event = profile_.events[label.event]; !event.has_counts)
      period_guesses_[label.event].add({weight.period, event.decimals});
    if (!is_selected || weight.samples == 0) continue;
    profile_.entries.value(
        profile_.entries.intern({profile_.labels.intern(label), outer, whole})) += weight;
  }
  if (!is_selected) return;
  counts_.selected += weights[0].samples;
  const std::string_view name = profile_.texts[profile_.frames[outer].function];
  if (name.empty() || (name.starts_with('[') && name.ends_with(']')))
    counts_.unnamed += weights[0].samples;
}

void ProfileFiller::finish() {
  for (std::size_t event = 0; event < period_guesses_.size(); ++event)
    profile_.events[event].guessed_period = period_guesses_[event].period();
  if (profile_.quality.kept_samples == 0)
    profile_.quality.kept_samples = profile_.totals[0].samples;
  if (reshaper_) reshape(profile_, budget_, options_.pruning);
}

bool ProfileFiller::keep_to_budget() {
  const bool is_full = options_.pruning.size_with_view(profile_) > budget_.quota(quotas::kProfile);
  if (is_full) prune_to_fit(profile_, budget_, options_.pruning);
  charge_.set(profile_.memory_use());
  return is_full;
}

}  // namespace pipex::pipeline
