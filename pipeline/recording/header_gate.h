#pragma once

#include <functional>

#include "pipeline/core/chunk.h"
#include "pipeline/stage.h"

namespace pipex::pipeline {

// In the pipe format the header is the first records, and nothing marks its end. This stage holds
// all records until the header must be complete, so that the later stages can be built once, to
// suit the recording. It releases them at the first sample, or earlier if the input pauses after
// the first timestamped record, or if the held records exceed their quota.
class HeaderGate final : public Stage {
 public:
  // `build` adds the stages that follow.
  HeaderGate(MemoryBudget& budget, std::function<void()> build);

  Contract contract() const override { return {.name = "header gate"}; }
  void on_batch(const Batch& batch) override;
  void on_round() override;
  void on_pause() override;
  void on_end() override;

 private:
  void open();

  std::function<void()> build_;
  bool is_open_ = false, holds_timed_records_ = false;
  u64 room_;
  std::vector<Event> events_;
  std::vector<std::size_t> round_ends_;  // In `events_`.
  std::vector<ChunkRef> chunks_;
  MemoryBudget& budget_;
  Charge charge_;
};

}  // namespace pipex::pipeline
