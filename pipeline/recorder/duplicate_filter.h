#pragma once

#include <map>
#include <utility>
#include <vector>

#include "formats/bytes.h"

namespace pipex::pipeline {

// A thread that starts during the attaching may have an event twice, and so may all that it starts.
// This lets only one of them count.
class DuplicateFilter {
 public:
  // `stream` stands for one kind of event on one CPU, and `id` for the event that wrote a record.
  bool is_first_source(i32 tid, u32 stream, u64 id) {
    return sources_[tid].try_emplace(stream, id).first->second == id;
  }
  // Its number may be that of another thread later. Its last records may still be in a buffer.
  void note_exit(i32 tid) { exited_.push_back(tid); }
  // After each pass over all buffers.
  void end_round() {
    for (const i32 tid : exited_earlier_) sources_.erase(tid);
    exited_earlier_ = std::exchange(exited_, {});
  }

 private:
  std::map<i32, std::map<u32, u64>> sources_;
  std::vector<i32> exited_, exited_earlier_;
};

}  // namespace pipex::pipeline
