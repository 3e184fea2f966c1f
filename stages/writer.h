#pragma once

#include <limits>
#include "pipeline/core/messages.h"
#include "pipeline/io/target.h"
#include "pipeline/profile/profile.h"
#include "pipeline/recording/header_writer.h"
#include "pipeline/recording/recording.h"
#include "pipeline/stage.h"

namespace pipex::stages {
// Writes perf's file format to a regular file, and its pipe format to anything else. The caller
// commits the target. Header records and rounds are written afresh, not copied.
class Writer final : public pipeline::Stage {
 public:
  struct Parts {
    const pipeline::Recording& recording;
    pipeline::MemoryBudget& budget;
    pipeline::Messages& messages;
  };
  struct Options {
    int compression_level = 0;  // Zero for none.
    bool unwound = false;       // An unwinder comes before this stage.
  };

  Writer(const Parts& parts, pipeline::Target& target, const Options& options);
  static void refuse_terminal(pipeline::Output& output);
  pipeline::Contract contract() const override { return {"writer"}; }
  void on_batch(const pipeline::Batch& batch) override;
  void on_round() override;
  void on_pause() override;
  void on_end() override;
  // After a write to a regular file has failed for lack of room: gives up its last records, to make
  // the rest a whole recording. Returns false if even that fails.
  bool keep_what_fits();

 private:
  void begin_if_due();
  void write_other(const pipeline::Event& event);
  void start_compressing();
  void finish_file();

  Parts parts_;
  pipeline::Target& target_;
  pipeline::Output& output_;
  int compression_level_;
  pipeline::HeaderWriter header_;
  bool has_begun_ = false, is_compressing_ = false;
  // For the file format's features.
  Buffer build_ids_;
  std::vector<formats::FileSection> trace_index_;
  u64 payload_left_ = 0, start_of_records_ = 0;
  u64 end_of_records_ = std::numeric_limits<u64>::max();  // Once it is known.
  pipeline::TimeSpan times_;
  pipeline::Charge charge_;
};
}  // namespace pipex::stages
