#pragma once

#include <optional>

#include "formats/bytes.h"

namespace pipex::pipeline {

// What is known of a process, to tell whether a perf map or jitdump with its PID is its own.
struct JitProcess {
  i32 pid = 0;
  u64 start = 0, end = 0;  // Record times. Zero if the recording has not shown them.
  std::optional<u32> user = {};
  i64 last_write = 0;  // The mtime of the newest file attributed to this process.
};

}  // namespace pipex::pipeline
