#include "pipeline/compare/run_stacks.h"

#include <algorithm>
#include <cmath>

#include "formats/elf/demangle.h"
#include "formats/text/folded.h"
#include "formats/text/runtime_names.h"
#include "pipeline/profile/common_event.h"
#include "pipeline/symbols/location.h"

namespace pipex::pipeline {
namespace {
// Stands before the frames of each stack.
struct StackStart {
  u64 samples;
  double period;
  u32 event, command, depth;
};
constexpr std::size_t kWordsBeforeFrames = sizeof(StackStart) / sizeof(u32);
constexpr std::size_t kWordsInBlock = 32 * 1024;

// A folded file has no modules, and calls code with no name "[libc.so.6]", or by its address.
std::string module_label_of(const Profile& profile, const ProfileFrame& frame,
                            const std::string& name) {
  if (frame.function == 0) return name;
  if (name == Profile::kPruned || name == Profile::kHidden) return "";
  if (frame.module != 0) return formats::folded_name(frame_name(profile, {.module = frame.module}));
  const bool is_bracketed = name.starts_with('[') && name.ends_with(']');
  const bool is_address =
      name.starts_with("0x") && name.find_first_not_of("0123456789abcdef", 2) == std::string::npos;
  return is_bracketed || is_address ? name : "";
}
}  // namespace

RunStacks::RunStacks(Limits given_limits)
    : limits(given_limits), truncated_(texts_.intern(kTruncatedName.text)) {
  names_.intern({});
}

RunStacks::NameId RunStacks::number_of(const std::array<std::string, 5>& parts) {
  const bool has_room = bytes_with_figures() <= limits.names;
  const auto id_of = [&](const std::string& part) {
    return has_room ? texts_.intern(part) : texts_.find(part).value_or(~StringId{0});
  };
  const Name name{id_of(parts[0]), id_of(parts[1]), id_of(parts[2]), id_of(parts[3]),
                  id_of(parts[4])};
  if (has_room) return names_.intern(name);
  if (const auto known = names_.find(name)) return *known;
  const std::string whole = parts[0] + parts[1] + parts[2] + parts[3] + parts[4];
  left_out_.add(whole, kBytesPerName + 2 * (64 + whole.size()));
  return 0;
}

RunStacks::NameId RunStacks::number_of(const Profile& profile, const ProfileFrame& frame) {
  const std::string name = formats::folded_name(frame_name(profile, frame));
  const std::string symbol(frame.symbol != frame.function ? profile.texts[frame.symbol] : "");
  // A mangled symbol has no blanks.
  const bool has_position =
      symbol.starts_with(profile.texts[frame.function]) && contains(symbol, ' ');
  return number_of(
      {name, formats::signature_of(symbol), std::string(profile.texts[frame.defining_file]),
       module_label_of(profile, frame, name), has_position ? formats::folded_name(symbol) : ""});
}

void RunStacks::begin_run(Side side, std::string name, bool is_folded) {
  runs_.push_back({.side = side,
                   .name = std::move(name),
                   .is_folded = is_folded,
                   .first_block = blocks_.size()});
  sums_.clear();
  open_block_.clear();
}

void RunStacks::add(const Profile& part) {
  runs_.back().has_callers |= part.has_callers();
  std::vector<NameId> frame_numbers(part.frames.size());
  std::vector<NameId> command_numbers(part.labels.size());
  std::vector<NameId> frames;
  const auto add_frame = [&](FrameId id) {
    if (frame_numbers[id] == 0) frame_numbers[id] = number_of(part, part.frames[id]);
    frames.push_back(frame_numbers[id] | (part.frames[id].is_inlined ? kInlined : 0));
  };
  for (u32 id = 0; id < part.entries.size(); ++id) {
    const ProfileEntry& entry = part.entries[id];
    const Label& label = part.labels[entry.label];
    if (command_numbers[entry.label] == 0) {
      const std::string_view name = part.texts[label.has_no_command == 0 ? label.comm : 0];
      command_numbers[entry.label] = number_of(
          {runs_.back().is_folded ? formats::folded_name(name) : formats::folded_command(name)});
    }
    frames.clear();
    if (entry.stack == 0) add_frame(entry.leaf);
    for (const FrameId frame : part.frames_of(entry.stack)) add_frame(frame);
    std::ranges::reverse(frames);
    const Weight& weight = part.entries.value(id);
    const u8 decimals = label.event < part.events.size() ? part.events[label.event].decimals : 0;
    const auto period = static_cast<double>(formats::Decimal{weight.period, decimals}.value());
    add_stack(label.event,
              {.command = command_numbers[entry.label],
               .samples = weight.samples,
               .period = period,
               .frames = frames},
              formats::is_kernel(part.frames[entry.leaf].mode));
  }
}

std::optional<double> RunStacks::scale_to_equal_spans() {
  constexpr double kLeastDifference = 0.01;
  double sum = 0;
  for (const Run& run : runs_) sum += run.side == kBase ? static_cast<double>(run.span_ns) : 0;
  const double mean = sum / static_cast<double>(std::ranges::count(runs_, kBase, &Run::side));
  const auto scale_of = [mean](const Run& run) { return mean / static_cast<double>(run.span_ns); };
  if (!std::ranges::all_of(runs_, &Run::span_ns) || std::ranges::all_of(runs_, [&](const Run& run) {
        return std::abs(scale_of(run) - 1) < kLeastDifference;
      }))
    return std::nullopt;
  for (Run& run : runs_) run.scale = scale_of(run);
  return mean / 1e9;
}

void RunStacks::add_stack(u32 event, const Stack& stack, bool is_in_kernel) {
  if (event >= sums_.size()) sums_.resize(event + 1);
  EventSums& sums = sums_[event];
  if (formats::is_idle(text(names_[stack.command].text),
                       text(names_[stack.frames.back() & ~kInlined].text))) {
    sums.idle += stack.period;
    return;
  }
  sums.total += stack.period;
  if (is_in_kernel) sums.in_kernel += stack.period;
  sums.samples += stack.samples;
  if (names_[stack.frames[0] & ~kInlined].text == truncated_) sums.truncated += stack.period;
  const auto is_pruned = [this](NameId name) { return names_[name & ~kInlined].text == pruned_; };
  if (std::ranges::any_of(stack.frames, is_pruned) || is_pruned(stack.command))
    sums.pruned =
        std::max(sums.pruned, is_pruned(stack.frames.back()) ? Pruned::functions : Pruned::paths);

  if (open_block_.size() + kWordsBeforeFrames + stack.frames.size() > kWordsInBlock) close_block();
  open_block_.resize(open_block_.size() + kWordsBeforeFrames);
  const StackStart start{stack.samples, stack.period, event, stack.command,
                         static_cast<u32>(stack.frames.size())};
  std::memcpy(&open_block_[open_block_.size() - kWordsBeforeFrames], &start, sizeof(start));
  open_block_.insert(open_block_.end(), stack.frames.begin(), stack.frames.end());
}

void RunStacks::close_block() {
  if (open_block_.empty()) return;
  const Bytes bytes = std::as_bytes(std::span(open_block_));
  if (bytes_in_memory_ + bytes.size() <= limits.stacks) {
    bytes_in_memory_ += bytes.size();
    blocks_.push_back({open_block_});
  } else if (const auto offset = scratch_.append(bytes)) {
    blocks_.push_back({{}, *offset, open_block_.size()});
  } else {
    throw NoRoomOnDisk(scratch_.problem());
  }
  open_block_.clear();
}

void RunStacks::end_run(const Profile& last, std::vector<bool> events) {
  close_block();
  Run& run = runs_.back();
  run.quality = last.quality;
  run.has_unit = !last.event(0).is_unnamed();
  run.events = std::move(events);
  run.events.resize(sums_.size());
  for (u32 index = 0; index < sums_.size(); ++index) {
    if (!run.events[index]) continue;
    const ProfileEvent event = last.event(index);
    const auto total = static_cast<double>(sums_[index].total);
    run.total += total;
    run.idle += static_cast<double>(sums_[index].idle);
    run.in_kernel += static_cast<double>(sums_[index].in_kernel);
    run.truncated += static_cast<double>(sums_[index].truncated);
    run.excludes_kernel = is_of_user_code_only(event);
    run.has_counts = event.has_counts;
    run.span_ns = event.recorded_ns;
    run.samples += event.guessed_period > 0 ? total / event.guessed_period
                                            : static_cast<double>(sums_[index].samples);
    run.pruned = std::max(run.pruned, sums_[index].pruned);
  }
  if (run.total > 0) share_guessed_periods();
}

// The period is guessed from the GCD of the weights, and with few weights that is often a multiple
// of the true period. Correct such a guess from another run's period.
void RunStacks::share_guessed_periods() {
  constexpr double kFewSamples = 100;
  const auto take_period = [](Run& run, const Run& from) {
    const double times = run.total / run.samples / (from.total / from.samples);
    if (!run.has_counts && run.samples < kFewSamples && times > 1 &&
        std::abs(times - std::round(times)) < 1e-6 &&
        std::max(run.total, from.total) < kFewSamples * std::min(run.total, from.total))
      run.samples *= std::round(times);
  };
  for (Run& run : runs_) {
    if (run.total == 0) continue;
    take_period(runs_.back(), run);
    take_period(run, runs_.back());
  }
}

void RunStacks::mark_last_run_damaged() { runs_.back().quality.is_damaged = true; }

void RunStacks::for_each(const std::function<void(const Stack&)>& visit) const {
  std::vector<u32> room;
  for (std::size_t block = 0, run = 0; block < blocks_.size(); ++block) {
    while (run + 1 < runs_.size() && runs_[run + 1].first_block <= block) ++run;
    std::span<const u32> words = blocks_[block].words;
    if (words.empty()) {
      room.resize(blocks_[block].size);
      scratch_.read(blocks_[block].offset, std::as_writable_bytes(std::span(room)));
      words = room;
    }
    while (!words.empty()) {
      const auto start = formats::load<StackStart>(std::as_bytes(words).data());
      if (start.event < runs_[run].events.size() && runs_[run].events[start.event] &&
          start.period > 0)
        visit({run, start.command, start.samples, start.period,
               words.subspan(kWordsBeforeFrames, start.depth)});
      words = words.subspan(kWordsBeforeFrames + start.depth);
    }
  }
}

}  // namespace pipex::pipeline
