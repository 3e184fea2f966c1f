#pragma once
#include "pipeline/io/output.h"
#include "pipeline/session.h"

namespace pipex::pipeline {
// " name+0x12 (/path)" for a frame, as far as `fields` (from script_field) ask for it.
std::string place_text(const Locations& locations, const Frame& frame, u32 fields);
// " (/path)", with the offset if `fields` ask for it.
std::string dso_text_of(const Locations& locations, const Frame& frame, u32 fields);

// Writes frames as `perf script` does. What follows an address is made once for each location,
// since it is nearly all of the output.
class FrameWriter {
 public:
  FrameWriter(Session& session, Output& output)
      : session_(session), output_(output), charge_(session.budget, Owner::caches) {}

  // A line for each frame, and for each function inlined there.
  void write_stack(std::span<const Frame> frames, u32 fields) {
    write(frames, cache_for(fields, true), true);
  }
  // The address and the place of a sample with no callchain, with no line break.
  void write_leaf(const Frame& frame, u32 fields) {
    write({&frame, 1}, cache_for(fields, false), false);
  }

 private:
  struct Cache {
    u32 fields = 0;
    bool is_for_stacks = false;
    std::vector<u32> starts = {};  // In `texts`, by location and by whether it is a return address.
    // For each line its length as four bytes and then its text, until a length of all ones.
    std::string texts = " ";
  };
  Cache& cache_for(u32 fields, bool is_for_stacks);
  void write(std::span<const Frame> frames, Cache& cache, bool is_stack);
  u32 add_lines(const Frame& frame, Cache& cache);

  Session& session_;
  Output& output_;
  u64 generation_ = 0;
  std::vector<Cache> caches_;
  Charge charge_;
};
}  // namespace pipex::pipeline
