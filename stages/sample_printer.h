#pragma once

#include "pipeline/io/ordered_text.h"
#include "pipeline/io/scratch_pool.h"
#include "pipeline/io/services.h"
#include "pipeline/samples/sample_stage.h"
#include "pipeline/views/script/event_files.h"
#include "pipeline/views/script/sample_format.h"

namespace pipex::stages {

// Prints the selected samples. It cuts each batch into parts of about the same length of text,
// which the workers format.
class SamplePrinter final : public pipeline::SampleStage {
 public:
  struct Parts {
    const pipeline::Recording& recording;
    pipeline::Services services;
  };

  struct Options {
    std::function<std::unique_ptr<pipeline::SampleFormat>()> make_format;
    bool depends_on_earlier_lines = false;  // One format must then print them all.
    bool prints_records = false;            // Also those that are no samples.
    std::string event_file_prefix = {};     // If set, samples go to a file for each event.
  };

  SamplePrinter(const Parts& parts, Options options, pipeline::Output& output);

  Contract contract() const override {
    return {"sample printer", options_.prints_records ? Runs::on_main_thread : Runs::in_order};
  }

  void prepare(pipeline::SampleBatch& batch) override;
  void process(pipeline::SampleBatch& batch) override;
  void before_change(pipeline::Change change) override;
  void on_pause() override;

 private:
  void print(const pipeline::SampleBatch& batch);
  void print_here(const pipeline::SampleBatch& batch, std::span<const pipeline::Sample> samples);
  bool prints_in_parts() const {
    return !options_.prints_records && !options_.depends_on_earlier_lines && !event_files_;
  }

  Options options_;
  pipeline::Output& output_;
  std::unique_ptr<pipeline::EventFiles> event_files_;
  std::unique_ptr<pipeline::SampleFormat> format_;
  pipeline::ScratchPool<pipeline::SampleFormat> workers_formats_;
  u64 batches_ = 0;
  pipeline::OrderedText parts_;
};

}  // namespace pipex::stages
