#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "pipeline/io/files.h"

namespace pipex::pipeline {

// The buffer that all events of one CPU write into. It belongs to an event of this thread that
// counts nothing, so that it outlasts the recorded tasks.
class RingBuffer {
 public:
  // `size` is a power of two. Nothing if so much memory may not be locked.
  static std::optional<RingBuffer> open(i32 cpu, u64 size);

  i32 cpu() const { return cpu_; }
  // It is readable each time that a quarter of the buffer has filled.
  int descriptor() const { return owner_.get(); }
  // Visits the records that have come, frees their room, and returns how full it was, up to 1.
  double drain(const std::function<void(Bytes record, bool is_late)>& visit);
  // Records that come after this call are late.
  void mark_end() { late_from_ = head(); }

 private:
  RingBuffer() = default;
  u64 head() const;

  i32 cpu_ = 0;
  UniqueFd owner_;
  std::shared_ptr<void> mapping_;
  Bytes data_;
  u64 late_from_ = ~u64{0};
  Buffer joined_;  // A record that wraps around the end.
};

}  // namespace pipex::pipeline
