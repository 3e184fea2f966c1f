#pragma once

#include <map>
#include <utility>
#include <vector>

#include "formats/bytes.h"

namespace pipex::pipeline {

// A thread that starts while pipex attaches may have an event twice, inherited and opened directly,
// and so may its descendants. This keeps the records of only one copy.
class DuplicateFilter {
 public:
  // `stream` stands for one kind of event on one CPU, and `id` for the event that wrote a record.
  bool is_first_source(i32 tid, u32 stream, u64 id) {
    return sources_[tid].try_emplace(stream, id).first->second == id;
  }
  // Forgets the thread one round later: its TID may be reused, but its last records may still be in
  // a ring buffer.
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
