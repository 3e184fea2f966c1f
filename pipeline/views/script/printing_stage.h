#pragma once

#include "pipeline/io/output.h"
#include "pipeline/stage.h"

namespace pipex::pipeline {

// Until the samples start, events are still being added and named.
inline bool may_change_events(const Event& record) {
  return !formats::is_from_kernel(record.type) && record.type != RecordType::finished_round;
}

// A stage that prints as the events pass.
class PrintingStage : public Stage {
 public:
  explicit PrintingStage(Output& output) : output_(output) {}

  void on_pause() override {
    output_.flush();
    Stage::on_pause();
  }
  void on_end() override {
    output_.drain();  // Or closing messages would land inside it on a terminal.
    Stage::on_end();
  }

 protected:
  Output& output_;
};

}  // namespace pipex::pipeline
