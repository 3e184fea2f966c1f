#pragma once

#include <ctime>

namespace pipex::pipeline {

// Of the calling thread, or with CLOCK_PROCESS_CPUTIME_ID of all threads.
inline double cpu_seconds(clockid_t clock = CLOCK_THREAD_CPUTIME_ID) {
  timespec time{};
  ::clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

}  // namespace pipex::pipeline
