#pragma once

#include "formats/dwarf/call_frames.h"
#include "pipeline/symbols/dso_files.h"

namespace pipex::pipeline {

// Reads what a DSO's files say about unwinding from an offset.
class UnwindTables {
 public:
  explicit UnwindTables(DsoFiles& files) : files_(files) {}

  std::optional<formats::FrameRule> frame_rule_at(Dso& dso, u64 offset, unsigned register_count);
  bool has_file(Dso& dso) { return files_.open(dso).file != nullptr; }
  bool is_in_plt(Dso& dso, u64 offset);
  // Whether the DSO's own file is at hand, and holds these bytes at `offset`.
  bool has_bytes_at(Dso& dso, u64 offset, Bytes expected);

 private:
  DsoFiles& files_;
};

}  // namespace pipex::pipeline
