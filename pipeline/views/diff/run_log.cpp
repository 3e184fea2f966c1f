#include "pipeline/views/diff/run_log.h"

#include <algorithm>

#include "formats/text/folded.h"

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
}  // namespace

StringId RunLog::number_of(std::string_view name) {
  if (const auto known = names_.find(name)) return *known;
  if (bytes_with_figures() <= limits.names) return names_.intern(name);
  left_out_.add(name, kBytesPerName + 2 * (64 + name.size()));
  return 0;
}

void RunLog::begin_run(Side side, bool is_folded) {
  runs_.push_back({.side = side, .is_folded = is_folded, .first_block = blocks_.size()});
  sums_.clear();
}

void RunLog::add(const Profile& part) {
  std::vector<StringId> frame_numbers(part.frames.size());
  std::vector<StringId> command_numbers(part.labels.size());
  std::vector<u32> frames;
  const auto add_frame = [&](FrameId id) {
    if (frame_numbers[id] == 0)
      frame_numbers[id] = number_of(formats::folded_name(frame_name(part, part.frames[id])));
    frames.push_back(frame_numbers[id] | (part.frames[id].is_inlined ? kInlined : 0));
  };
  for (u32 id = 0; id < part.entries.size(); ++id) {
    const ProfileEntry& entry = part.entries[id];
    const Label& label = part.labels[entry.label];
    if (command_numbers[entry.label] == 0) {
      const std::string_view name = part.texts[label.comm];
      command_numbers[entry.label] = number_of(
          runs_.back().is_folded ? formats::folded_name(name) : formats::folded_command(name));
    }
    frames.clear();
    if (entry.stack == 0) add_frame(entry.leaf);
    for (StackId at = entry.stack; at != 0; at = part.stacks[at].caller)
      add_frame(part.stacks[at].frame);
    std::ranges::reverse(frames);
    const Weight& weight = part.entries.value(id);
    const u8 decimals = label.event < part.events.size() ? part.events[label.event].decimals : 0;
    add({.event = label.event,
         .command = command_numbers[entry.label],
         .samples = weight.samples,
         .period = formats::Decimal{weight.period, decimals}.value(),
         .frames = frames});
  }
}

void RunLog::add(const Stack& stack) {
  if (stack.event >= sums_.size()) sums_.resize(stack.event + 1);
  EventSums& sums = sums_[stack.event];
  sums.total += stack.period;
  sums.samples += stack.samples;
  if (std::ranges::find(stack.frames, pruned_) != stack.frames.end() || stack.command == pruned_)
    sums.loss = std::max(sums.loss, stack.frames.back() == pruned_ ? Loss::functions : Loss::paths);

  if (open_block_.size() + kWordsBeforeFrames + stack.frames.size() > kWordsInBlock) close_block();
  open_block_.resize(open_block_.size() + kWordsBeforeFrames);
  const StackStart start{stack.samples, static_cast<double>(stack.period), stack.event,
                         stack.command, static_cast<u32>(stack.frames.size())};
  std::memcpy(&open_block_[open_block_.size() - kWordsBeforeFrames], &start, sizeof(start));
  open_block_.insert(open_block_.end(), stack.frames.begin(), stack.frames.end());
}

void RunLog::close_block() {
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

void RunLog::end_run(std::vector<bool> events, bool has_counts) {
  close_block();
  Run& run = runs_.back();
  run.events = std::move(events);
  run.events.resize(sums_.size());
  for (std::size_t event = 0; event < sums_.size(); ++event) {
    if (!run.events[event]) continue;
    run.total += sums_[event].total;
    run.samples += has_counts ? sums_[event].samples : 0;
    run.loss = std::max(run.loss, sums_[event].loss);
  }
}

void RunLog::for_each(const std::function<void(const Stack&)>& visit) const {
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
        visit({run, start.event, start.command, start.samples, start.period,
               words.subspan(kWordsBeforeFrames, start.depth)});
      words = words.subspan(kWordsBeforeFrames + start.depth);
    }
  }
}

}  // namespace pipex::pipeline
