#pragma once
#include <chrono>
#include <condition_variable>
#include <deque>
#include <optional>
#include <thread>

#include "formats/unique_fd.h"
#include "pipeline/core/chunk.h"
#include "pipeline/io/descriptor.h"

namespace pipex::pipeline {
// Drains a pipe or socket on its own thread, because a recorder that cannot write loses samples.
// The queue holds a few MiB. While the chain stalls it grows, within the budget; after that the
// writer blocks, and nothing is dropped.
class PipeSource {
 public:
  // `offset` is how much has been read from it before.
  PipeSource(int fd, const std::string& name, MemoryBudget& budget, u64 offset = 0);
  ~PipeSource();

  // Nothing at the end of the input. Calls `on_pause` before it waits for long, and then
  // `on_silence` now and then with the nanoseconds so far.
  std::optional<Piece> next(const std::function<void()>& on_pause,
                            const std::function<void(u64)>& on_silence = {});
  // Ends the input after what is queued. Safe from any thread.
  void stop();

 private:
  using Clock = std::chrono::steady_clock;
  void drain(u64 offset);
  bool wait_for_room();
  bool wait_for_input();
  void enqueue(Piece piece);

  MemoryBudget& budget_;
  Descriptor input_;
  formats::UniqueFd stop_event_;
  ChunkPool pool_;
  Clock::time_point paused_at_ = Clock::now();

  std::mutex mutex_;
  std::condition_variable filled_, emptied_;
  std::deque<Piece> queue_;
  u64 queued_bytes_ = 0, usual_capacity_, capacity_;
  Clock::time_point taken_at_ = Clock::now(), grown_at_;
  bool ended_ = false, stopped_ = false;
  std::exception_ptr error_;
  std::jthread thread_;
};
}  // namespace pipex::pipeline
