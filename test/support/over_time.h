#pragma once
#include <functional>

#include "test/support/example.h"

namespace pipex::test {
// A sample each millisecond for each thread, in the stack that `stack_at` gives, unless it is
// empty. The threads are numbered from 7.
inline std::string over_time(const Example& example, u64 milliseconds, i32 threads,
                             const std::function<std::string(u64, i32 tid)>& stack_at) {
  StreamBuilder stream = example.started();
  for (u64 now = 0; now < milliseconds; ++now) {
    for (i32 tid = 7; tid < 7 + threads; ++tid) {
      const std::string stack = stack_at(now, tid);
      if (stack.empty()) continue;
      auto sample = example.in(stack, kMillisecond);
      sample.tid = tid;
      sample.time = 2'000'000'000 + now * kMillisecond + static_cast<u64>(tid);
      stream.sample(sample);
    }
  }
  return stream.pipe();
}
}  // namespace pipex::test
