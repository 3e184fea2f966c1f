#pragma once

#include "formats/jitdump.h"
#include "pipeline/io/paged_array.h"
#include "pipeline/symbols/layered_ranges.h"

namespace pipex::pipeline {

struct JitFunction {
  std::string name;
  u64 start = 0;
  std::vector<formats::JitdumpRecord::Line> lines;  // Addresses count from `start`.
  u64 code_size = 0;
  std::string eh_frame = {};
};

// Generated functions by address, of any number. A later one covers the earlier ones. Throws
// NoRoomOnDisk.
class JitFunctions {
 public:
  explicit JitFunctions(const Storage& storage)
      : ranges_(storage), records_(storage), texts_(storage), lines_(storage) {}

  void add(const JitFunction& function, u64 size);
  void erase(u64 start, u64 size);
  // A function's number never changes and is never reused.
  std::optional<u32> number_at(u64 address) const;
  // The function is good until the next call.
  const JitFunction& operator[](u32 number);
  bool empty() const { return ranges_.empty(); }
  // Does nothing if it is called, by way of the budget, from within `add`.
  void spill();

 private:
  static constexpr u32 kErased = ~u32{0};
  struct Record {
    u64 start, name, first_line, line_count, code_size, eh_frame, eh_frame_size;
  };
  struct Line {
    u64 address, file, number;
  };

  LayeredRanges ranges_;
  PagedArray<Record> records_;
  PagedArray<char> texts_;
  PagedArray<Line> lines_;
  std::optional<u32> found_number_;
  JitFunction found_;
  bool is_busy_ = false;
};

}  // namespace pipex::pipeline
