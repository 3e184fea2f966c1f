#include "pipeline/recorder/dump_sizer.h"

#include "pipeline/recorder/proc_files.h"

namespace pipex::pipeline {

// Null if it is not known.
const DumpSizer::Region* DumpSizer::region_at(i32 pid, i32 tid, u64 address) {
  // Reading takes about a microsecond for each map, and holds up the process's own mmap calls.
  constexpr std::size_t kMostMapsInASecond = 10'000, kLeastMapsOfARead = 500;
  std::map<u64, Region>& maps = maps_[pid];
  const auto find = [&] {
    const auto found = maps.upper_bound(address);
    return found != maps.end() && found->second.start <= address ? &found->second : nullptr;
  };
  if (find() == nullptr && maps_read_ < kMostMapsInASecond) {
    maps.clear();
    for_each_map(tid, [&maps](const formats::MmapRecord& map) {
      const u64 end = map.start + map.size;
      maps[end] = {map.start, end, (map.protection & formats::MmapRecord::kExecute) != 0};
    });
    maps_read_ += std::max(maps.size(), kLeastMapsOfARead);
  }
  return find();
}

// Code without frame pointers may keep a zero in that register, or the address of one.
bool DumpSizer::frame_pointers_reach_root(i32 pid, i32 tid, formats::FrameState state) {
  using Outcome = formats::FrameState::Step;
  Outcome step = state.step_by_frame_pointer();
  if (step != Outcome::done) return false;
  u64 outermost = 0;
  for (; step == Outcome::done; step = state.step_by_frame_pointer())
    outermost = state.program_counter();
  if (step != Outcome::outermost) return false;
  const Region* region = region_at(pid, tid, outermost);
  return region != nullptr ? region->is_code : maps_[pid].empty();
}

// The kernel copies whatever it can read, which may be the map above a thread's stack.
bool DumpSizer::note_dump(i32 pid, i32 tid, const formats::SampleTail& sample, bool is_full) {
  const formats::Abi* abi = formats::Abi::find(architecture_, sample.user_registers.abi);
  const auto state = abi != nullptr ? formats::FrameState::from_sample(*abi, sample.user_registers,
                                                                       sample.user_stack)
                                    : std::nullopt;
  if (!state) return false;
  const Region* stack = region_at(pid, tid, state->stack_start());
  const bool goes_on =
      stack != nullptr ? stack->end - state->stack_start() > sample.user_stack.size() : is_full;
  const bool is_cut = goes_on && !frame_pointers_reach_root(pid, tid, *state);
  cut_stacks_ += is_cut && is_full ? 1 : 0;
  return is_cut;
}

bool DumpSizer::end_round(u64 time, std::size_t cpus, double fill) {
  constexpr u64 kHighestRate = 5000, kBurst = 100, kLeastCut = 2;
  constexpr double kNearlyFull = 0.75;
  if (counted_since_ == 0) counted_since_ = time;
  const u64 affordable = kBurst + cpus * kHighestRate * (time - counted_since_) / kSecond;
  const bool was_large = is_large_;
  if (fill > kNearlyFull || samples_ > affordable) {
    is_large_ = false;
    small_until_ = time + kSecond;
  } else if (cut_stacks_ >= kLeastCut && time >= small_until_) {
    is_large_ = true;
  }
  if (time - counted_since_ >= kSecond) {
    counted_since_ = time;
    samples_ = cut_stacks_ = 0;
    maps_.clear();
    maps_read_ = 0;
  }
  return is_large_ != was_large;
}

}  // namespace pipex::pipeline
