#pragma once
#include "pipeline/recording/recording.h"

namespace pipex::pipeline {
// "PERF_RECORD_MMAP2 12/12: [...", as perf prints a record that is not a sample.
std::string describe_record(const Recording& recording, const Event& event);
// "r-xp"
std::string protection_text(u32 protection, u32 flags);
}  // namespace pipex::pipeline
