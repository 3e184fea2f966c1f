#pragma once
#include "pipeline/io/output.h"
#include "pipeline/processes/task_lookup.h"
#include "pipeline/stage.h"

namespace pipex::stages {
// Prints each record's bytes and fields, as `perf report -D` does.
class RecordDumper final : public pipeline::Stage {
 public:
  struct Parts {
    const pipeline::Recording& recording;
    pipeline::TaskLookup& tasks;
  };

  RecordDumper(const Parts& parts, pipeline::Output& output) : parts_(parts), output_(output) {}
  pipeline::Contract contract() const override {
    return {"record dumper", pipeline::Contract::Tracking::needed};
  }
  void on_batch(const pipeline::Batch& batch) override;
  void on_pause() override;
  void on_end() override;

 private:
  void print(const pipeline::Event& event);
  void print_bytes(Bytes bytes);
  void print_sample(const pipeline::Event& event);
  void print_registers(const char* kind, const formats::Registers& registers);

  Parts parts_;
  pipeline::Output& output_;
};
}  // namespace pipex::stages
