#pragma once

#include "pipeline/core/messages.h"
#include "pipeline/stage.h"

namespace pipex::stages {

// `perf record --off-cpu` ends with total samples whose dummy timestamps only make them sort last.
// After sorting, this gives them the last real timestamp. With `drops_them`, as for --time, it
// drops them instead.
class DummyTimeFixer final : public pipeline::Stage {
 public:
  DummyTimeFixer(pipeline::Messages& messages, bool drops_them)
      : messages_(messages), drops_them_(drops_them) {}

  pipeline::Contract contract() const override { return {"dummy time fixer"}; }
  void on_batch(const pipeline::Batch& batch) override {
    events_.clear();
    for (pipeline::Event event : batch.events) {
      const bool is_dummy = event.time >= pipeline::kFirstDummyTime;
      if (is_dummy && drops_them_ && event.is_sample()) {
        messages_.warn(
            "the totals that perf record --off-cpu writes at its end have no timestamps, so --time "
            "leaves them out");
        continue;
      }
      if (is_dummy) event.time = latest_;
      latest_ = std::max(latest_, event.time);
      events_.push_back(event);
    }
    Stage::on_batch({events_});
  }

 private:
  pipeline::Messages& messages_;
  bool drops_them_;
  u64 latest_ = 0;
  std::vector<pipeline::Event> events_;
};

}  // namespace pipex::stages
