#include "pipeline/recorder/dump_sizer.h"

#include "pipeline/recorder/proc_files.h"

namespace pipex::pipeline {
namespace {
// A lone zero may be any value of the register.
bool frame_pointers_reach_root(formats::FrameState state) {
  using Outcome = formats::FrameState::Step;
  Outcome step = state.step_by_frame_pointer();
  if (step != Outcome::done) return false;
  while (step == Outcome::done) step = state.step_by_frame_pointer();
  return step == Outcome::outermost;
}
}  // namespace

// Zero if it is not known.
u64 DumpSizer::end_of_stack(i32 pid, i32 tid, u64 address) {
  constexpr int kMostReadsInASecond = 20;
  std::map<u64, u64>& maps = maps_[pid];
  const auto find = [&] {
    const auto found = maps.upper_bound(address);
    return found != maps.end() && found->second <= address ? found->first : 0;
  };
  if (find() == 0 && maps_read_++ < kMostReadsInASecond) {
    maps.clear();
    for_each_map(tid, [&maps](const formats::MmapRecord& map) {
      if ((map.protection & formats::MmapRecord::kWrite) != 0)
        maps[map.start + map.size] = map.start;
    });
  }
  return find();
}

// The kernel copies whatever it can read, which may be the map above a thread's stack.
void DumpSizer::note_full_dump(i32 pid, i32 tid, const formats::SampleTail& sample) {
  if (is_large_) return;
  const formats::Abi* abi = formats::Abi::find(architecture_, sample.user_registers.abi);
  const auto state = abi != nullptr ? formats::FrameState::from_sample(*abi, sample.user_registers,
                                                                       sample.user_stack)
                                    : std::nullopt;
  if (!state || frame_pointers_reach_root(*state)) return;
  const u64 end = end_of_stack(pid, tid, state->stack_start());
  if (end == 0 || end - state->stack_start() > sample.user_stack.size()) ++cut_stacks_;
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
