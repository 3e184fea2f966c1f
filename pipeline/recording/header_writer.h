#pragma once
#include "pipeline/core/messages.h"
#include "pipeline/io/output.h"
#include "pipeline/recording/recording.h"

namespace pipex::pipeline {
// Writes what a recording says about itself, in either format, as perf 6.1 and later accept it.
class HeaderWriter {
 public:
  // With `unwound`, the attrs say that stack dumps have become callchains.
  HeaderWriter(const Recording& recording, Messages& messages, Output& output, bool unwound)
      : recording_(recording), messages_(messages), output_(output), unwound_(unwound) {}

  // The pipe format: writes records for all that the recording has gained since the last call.
  void write_new_records();
  void write_feature_record(u32 number, Bytes body);

  // The file format: writes room for the header, and the attrs, so that a truncated copy can still
  // be read. Returns where the data starts.
  u64 write_file_start();
  // Writes all that follows the data, and returns the header that leads to it.
  // `own_features` take the place of the recording's.
  formats::FileHeader write_file_end(formats::FileSection data, std::map<u32, Buffer> own_features);

 private:
  std::vector<formats::EventDescription> described_events() const;
  void write_attr_record(const EventType& event);
  void pass_feature_on(u32 number);
  void write_event_names();
  void put(Bytes bytes);

  const Recording& recording_;
  Messages& messages_;
  Output& output_;
  bool unwound_;
  std::size_t items_written_ = 0;
  u64 position_ = 0;
  Buffer first_attrs_;
};
}  // namespace pipex::pipeline
