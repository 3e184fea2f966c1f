#pragma once
#include "test/support/example.h"

namespace pipex::test {
// A stream of the example, in which threads take and leave a CPU. Times count from 2 s.
class SwitchStream : public StreamBuilder {
 public:
  static constexpr u64 kStart = 2'000'000'000;
  static constexpr u64 kSwitchRecords = 1U << 26;  // The flag of an attr.
  enum class Source : u8 { switch_records, tracepoint, with_wake_ups };

  explicit SwitchStream(const Example& example, Source source = Source::switch_records);

  // A sample of the clock.
  SwitchStream& runs(u64 time, std::string_view stack, i32 pid = 7);
  SwitchStream& sleeps(u64 time, std::string_view stack, i32 pid = 7);
  SwitchStream& is_preempted(u64 time, std::string_view stack, i32 pid = 7);
  SwitchStream& arrives(u64 time, i32 pid = 7);
  // A sample of sched:sched_switch. The state is the kernel's: 1 sleeps, 2 waits for a device.
  SwitchStream& hands_over(u64 time, std::string_view stack, i32 pid, u64 state, i32 next);
  // A sample of sched:sched_waking. The flags are the kernel's: 8 in an interrupt, 16 in a soft
  // one.
  SwitchStream& wakes(u64 time, SampleFields waker, i32 woken, u8 flags = 0);
  SwitchStream& loses_records(u64 time);
  // A record that only moves time on.
  SwitchStream& reaches(u64 time);

 private:
  SwitchStream& add_sample(u64 time, std::string_view stack, i32 pid, u64 id, std::string raw = {});
  SwitchStream& add_switch(u64 time, i32 pid, u16 misc);

  const Example& example_;
};
}  // namespace pipex::test
