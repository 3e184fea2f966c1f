#pragma once
#include "pipeline/views/script/printing_stage.h"
#include "pipeline/views/script/sample_rows.h"

namespace pipex::stages {
// Prints a row of JSON or CSV for each sample.
class SampleRowPrinter final : public pipeline::PrintingStage {
 public:
  using Parts = pipeline::SampleRowWriter::Parts;

  SampleRowPrinter(const Parts& parts, const pipeline::SampleColumns& columns,
                   const pipeline::SampleRowWriter::Options& options, pipeline::Output& output)
      : PrintingStage(output), rows_(parts, columns, options, output) {}

  pipeline::Contract contract() const override {
    return {.name = "the row printer", .needs = pipeline::Flow::resolved};
  }
  void on_batch(const pipeline::Batch& batch) override {
    if (pipeline::may_change_events(batch.events[0])) rows_.forget_events();
    for (const auto& sample : batch.samples) {
      if (sample.selected) rows_.write(sample);
    }
    Stage::on_batch(batch);
  }

 private:
  pipeline::SampleRowWriter rows_;
};
}  // namespace pipex::stages
