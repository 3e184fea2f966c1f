#include "pipeline/profile/files/stack_importer.h"

#include <algorithm>

#include "formats/errors.h"
#include "pipeline/core/backwards.h"
#include "pipeline/io/files.h"

namespace pipex::pipeline {
namespace {

bool is_kernel_path(std::string_view path) {
  return path.starts_with("[kernel") || path.starts_with("[guest.kernel") ||
         path.ends_with(".ko") || path.find(".ko.") != std::string_view::npos;
}

// As a report of the recording would show it.
std::string module_name_of(std::string_view path) {
  constexpr std::string_view kMapStart = "/tmp/perf-", kMapEnd = ".map";
  if (path.starts_with(kMapStart) && path.ends_with(kMapEnd))
    return "[JIT] tid " + std::string(path.substr(kMapStart.size(),
                                                  path.size() - kMapStart.size() - kMapEnd.size()));
  std::string name(path.starts_with('[') ? path : base_name_of(path));
  if (name.starts_with('[') || !is_kernel_path(path)) return name;
  name.resize(std::min(name.size(), name.rfind(".ko")));
  std::ranges::replace(name, '-', '_');
  return '[' + name + ']';
}

}  // namespace

StackImporter::StackImporter(ImportOptions options, MemoryBudget& budget)
    : options_(std::move(options)),
      budget_(budget),
      builder_(budget, {.details = options_.details, .shrinking = options_.shrinking},
               options_.reshaping, options_.selection) {}

Profile& StackImporter::whole_profile() {
  builder_.commit();
  return profile_;
}

// Shrinking the profile must wait for the end of the stack.
void StackImporter::check_room() const {
  constexpr u64 kBytesPerFrame = 24;
  const u64 bytes = profile_.memory_use() + frames_.size() * kBytesPerFrame;
  const u64 room = budget_.quota(quotas::kProfile);
  if (bytes > room + budget_.quota(quotas::kImportedStack))
    throw formats::UnusableFile("one of its stacks does not fit " +
                                budget_.advice(quotas::kImportedStack, 2 * bytes));
}

std::pair<u32, formats::CpuMode> StackImporter::module_at(std::string_view path,
                                                          StringId build_id) {
  if (path.empty()) return {0, formats::CpuMode::user};
  const StringId whole_path = profile_.texts.intern(path);
  return {
      profile_.add_module({profile_.texts.intern(module_name_of(path)), whole_path, build_id}, {}),
      is_kernel_path(path) ? formats::CpuMode::kernel : formats::CpuMode::user};
}

void StackImporter::check_tables(u64 bytes) const {
  if (bytes > budget_.quota(quotas::kImportedTables))
    throw formats::UnusableFile("its tables do not fit " +
                                budget_.advice(quotas::kImportedTables, 2 * bytes));
}

FrameId StackImporter::frame(ProfileFrame frame, std::optional<u32> function_offset) {
  check_room();
  const Details details = options_.details;
  const u64 address = frame.offset;
  if (!details.has(Detail::addresses) && (frame.function != 0 || details.has(Detail::names_only)))
    frame.offset = 0;
  if (!details.has(Detail::lines)) frame.file = 0;
  if (frame.file == 0)
    frame.line = details.has(Detail::lines) ? function_offset.value_or(ProfileFrame::kNoOffset) : 0;
  if (!details.has(Detail::origins)) frame.symbol = frame.defining_file = 0;
  return profile_.frames.intern(frame, address);
}

void StackImporter::push(FrameId frame) {
  constexpr std::size_t kFramesBetweenChecks = 4096;
  frames_.push_back(frame);
  if (frames_.size() % kFramesBetweenChecks == 0) check_room();
}

// The outer function, at the line of the innermost.
FrameId StackImporter::leaf() {
  const ProfileFrame innermost = profile_.frames[frames_.back()];
  if (!innermost.is_inlined) return frames_.back();
  for (const FrameId id : backwards(frames_)) {
    ProfileFrame outer = profile_.frames[id];
    if (outer.is_inlined) continue;
    outer.file = innermost.file;
    outer.line = innermost.line;
    return profile_.frames.intern(outer, profile_.frames.address_of(id));
  }
  return frames_.back();
}

StackBatch::Callers StackImporter::add_stack() {
  if (!builder_.details().has(Detail::stacks)) return StackBatch::Callers::none;
  // As in a recording, the limit counts addresses, whatever is inlined at each.
  std::size_t first = frames_.size();
  for (std::size_t count = 0; first > 0 && count < options_.most_frames;)
    count += profile_.frames[frames_[--first]].is_inlined ? 0 : 1;
  frames_.erase(frames_.begin(), frames_.begin() + static_cast<std::ptrdiff_t>(first));
  if (!options_.inlines)
    std::erase_if(frames_, [this](FrameId id) { return profile_.frames[id].is_inlined; });
  return builder_.batch().add_callers(frames_);
}

bool StackImporter::end_stack(std::string_view command, Label label,
                              std::span<const Weight> weights, bool has_wanted_labels) {
  if (frames_.empty()) push(frame({.mode = formats::CpuMode::user}));
  const FrameId outer = leaf();
  const Selection& selection = options_.selection;
  const auto passes_symbol_filter = [&](FrameId id) {
    return profile_.passes_symbol_filter(id, selection);
  };
  const bool is_selected =
      has_wanted_labels && selection.has_task(label.pid, label.tid, command) &&
      (passes_symbol_filter(outer) ||
       (selection.looks_at_callers && std::ranges::any_of(frames_, passes_symbol_filter)));
  const auto stack = is_selected ? add_stack() : StackBatch::Callers::none;
  frames_.clear();
  if (command.empty()) label.has_no_command = 1;
  if (options_.details.has_any({Detail::comm, Detail::thread}))
    label.comm = profile_.texts.intern(command);
  if (!options_.details.has(Detail::thread)) label.pid = label.tid = 0;
  period_guesses_.resize(std::max(period_guesses_.size(), label.event + weights.size()));
  for (const u32 first = label.event; label.event - first < weights.size(); ++label.event) {
    const Weight& weight = weights[label.event - first];
    Weight& total = profile_.total_of(label.event);
    if (__builtin_add_overflow(total.period, weight.period, &total.period) ||
        __builtin_add_overflow(total.samples, weight.samples, &total.samples))
      throw formats::UnusableFile("the weights add up to more than 64 bits can hold");
    if (const ProfileEvent& event = profile_.events[label.event]; !event.has_counts)
      period_guesses_[label.event].add({weight.period, event.decimals});
    if (!is_selected || weight.samples == 0) continue;
    builder_.batch().add_weight(
        builder_.batch().add_entry(profile_.labels.intern(label), outer, stack, {}), weight);
  }
  counts_.selected += is_selected ? weights[0].samples : 0;
  counts_.unnamed += is_selected && !profile_.has_name(outer) ? weights[0].samples : 0;

  constexpr std::size_t kMostWaitingFrames = 2048;
  if (builder_.batch().frame_count() < kMostWaitingFrames && !builder_.is_over_quota())
    return false;
  builder_.commit();
  return builder_.keep_to_quota();
}

void StackImporter::finish() {
  for (std::size_t event = 0; event < period_guesses_.size(); ++event)
    profile_.events[event].guessed_period = period_guesses_[event].period();
  if (profile_.events.empty()) profile_.events.push_back({std::string(ProfileEvent::kUnnamed)});
  profile_.total_of(static_cast<u32>(profile_.events.size() - 1));
  if (profile_.quality.kept_samples == 0)
    profile_.quality.kept_samples = profile_.totals[0].samples;
  builder_.commit();
  builder_.finish();
}

}  // namespace pipex::pipeline
