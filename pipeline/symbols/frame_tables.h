#pragma once
#include <array>
#include <functional>

#include "formats/dwarf/call_frames.h"
#include "pipeline/core/memory_budget.h"

namespace pipex::pipeline {
// The libdw handles for one DSO's call frame information, each opened when it is first needed and
// shared by all processes. Throws UnusableFile.
class FrameTables {
 public:
  using FindDebugFile = std::function<const formats::ElfFile*()>;

  explicit FrameTables(MemoryBudget& budget) : budget_(budget), charge_(budget, Owner::dsos) {}

  // Tries .eh_frame, then the binary's .debug_frame, then the debug file's.
  std::optional<formats::FrameRule> rule_at(const formats::ElfFile& binary,
                                            const FindDebugFile& find_debug_file, u64 address,
                                            unsigned register_count);

 private:
  MemoryBudget& budget_;
  std::array<std::optional<std::unique_ptr<formats::CallFrames>>, 3> tables_;
  Charge charge_;
};
}  // namespace pipex::pipeline
