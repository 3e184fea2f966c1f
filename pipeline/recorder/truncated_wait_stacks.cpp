#include "pipeline/recorder/truncated_wait_stacks.h"

#include "pipeline/io/this_machine.h"

namespace pipex::pipeline {
namespace {
constexpr std::size_t kMostStacksInASecond = 256;
}  // namespace

bool TruncatedWaitStacks::is_last_switch(i32 tid, u64 time) const {
  return std::ranges::none_of(std::array{&latest_, &latest_before_}, [&](const auto* times) {
    const auto found = times->find(tid);
    return found != times->end() && found->second > time;
  });
}

void TruncatedWaitStacks::hold(i32 tid, const Sample& sample) {
  if (!is_last_switch(tid, sample.time)) return write_(sample);
  if (const auto earlier = held_.extract(tid)) release(tid, earlier.mapped());
  if (held_.size() == kMostStacksInASecond) return write_(sample);
  held_.emplace(tid, Held{sample.event,
                          sample.time,
                          {sample.start.begin(), sample.start.end()},
                          {sample.dump.begin(), sample.dump.end()}});
}

bool TruncatedWaitStacks::read_stacks() {
  if (const u64 now = monotonic_time(); now - counted_since_ >= kSecond)
    std::tie(counted_since_, reads_) = std::pair(now, 0);
  bool has_read = false;
  for (auto& [tid, held] : held_) {
    if (std::exchange(held.is_read, true) || !is_last_switch(tid, held.time) ||
        ++reads_ > kMostStacksInASecond)
      continue;
    // The later switch may be among lost records, so the bytes must agree too.
    auto thread = BlockedThread::inspect(tid);
    if (!thread || !formats::as_text(thread->stack()).starts_with(formats::as_text(held.dump)))
      continue;
    held.thread = std::move(thread);
    has_read = true;
  }
  return has_read;
}

void TruncatedWaitStacks::release(i32 tid, const Held& held) const {
  const bool is_longer = held.thread && is_last_switch(tid, held.time);
  write_({held.event, held.time, held.start, is_longer ? held.thread->stack() : Bytes(held.dump)});
}

void TruncatedWaitStacks::end_round() {
  for (const auto& [tid, held] : std::exchange(held_, {})) release(tid, held);
  latest_before_ = std::exchange(latest_, {});
}

}  // namespace pipex::pipeline
