#pragma once
#include "pipeline/processes/task_lookup.h"
#include "pipeline/views/script/printing_stage.h"

namespace pipex::stages {
// Prints each record's bytes and fields, as `perf report -D` does.
class RecordDumper final : public pipeline::PrintingStage {
 public:
  struct Parts {
    const pipeline::Recording& recording;
    pipeline::TaskLookup& tasks;
  };

  RecordDumper(const Parts& parts, pipeline::Output& output)
      : PrintingStage(output), parts_(parts) {}
  pipeline::Contract contract() const override {
    return {.name = "the record dumper", .needs = pipeline::Flow::tracked};
  }
  void on_batch(const pipeline::Batch& batch) override;

 private:
  void print(const pipeline::Event& event);
  void print_bytes(Bytes bytes);
  void print_sample(const pipeline::Event& event);
  void print_registers(const char* kind, const formats::Registers& registers);

  Parts parts_;
};
}  // namespace pipex::stages
