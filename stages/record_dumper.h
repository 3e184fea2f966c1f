#pragma once
#include "pipeline/io/output.h"
#include "pipeline/session.h"
#include "pipeline/stage.h"

namespace pipex::stages {
// Prints each record's bytes and fields, as `perf report -D` does.
class RecordDumper final : public pipeline::Stage {
 public:
  RecordDumper(pipeline::Session& session, pipeline::Output& output)
      : session_(session), output_(output) {}
  void on_batch(const pipeline::Batch& batch) override;
  void on_pause() override;
  void on_end() override;

 private:
  void print_bytes(Bytes bytes);
  void print_sample(const pipeline::Event& event);
  void print_registers(const char* kind, const formats::Registers& registers);

  pipeline::Session& session_;
  pipeline::Output& output_;
};
}  // namespace pipex::stages
