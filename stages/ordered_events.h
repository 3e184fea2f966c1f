#pragma once
#include "pipeline/recording/event_queue.h"
#include "pipeline/recording/recording.h"
#include "pipeline/stage.h"

namespace pipex::stages {
// Hands events on in time order. When a round ends, all events up to the previous round's latest
// time are final and leave. Over budget, the oldest half leaves early.
class OrderedEvents final : public pipeline::Stage {
 public:
  struct Parts {
    pipeline::Recording& recording;
    pipeline::MemoryBudget& budget;
  };

  explicit OrderedEvents(const Parts& parts);

  pipeline::Contract contract() const override {
    return {"ordered events", pipeline::Contract::Tracking::invalidated};
  }
  void on_batch(const pipeline::Batch& batch) override;
  void on_round() override;
  void on_silence(u64 nanoseconds) override;
  void on_end() override;
  // If no input arrives for this long, held events are sent without waiting for the round to end.
  void set_flush_timeout(u64 nanoseconds) { flush_timeout_ns_ = nanoseconds; }

 private:
  void send(const pipeline::Batch& batch);

  pipeline::Recording& recording_;
  pipeline::EventQueue held_;
  u64 final_up_to_ = 0, flush_timeout_ns_ = ~u64{0};
};
}  // namespace pipex::stages
