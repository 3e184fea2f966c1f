#pragma once
#include <array>
#include <functional>
#include <mutex>

#include "formats/dwarf/call_frames.h"
#include "pipeline/core/memory_budget.h"
#include "pipeline/core/on_demand.h"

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
  // Tries .eh_frame alone, and only if it is open. Safe from any thread.
  std::optional<formats::FrameRule> open_rule_at(u64 address, unsigned register_count);

 private:
  std::shared_ptr<formats::CallFrames> open(const formats::ElfFile* file,
                                            formats::CallFrames::Section section);
  std::optional<formats::FrameRule> rule_in(formats::CallFrames& table, u64 address,
                                            unsigned register_count);

  MemoryBudget& budget_;
  OnDemand<formats::CallFrames> eh_frame_, debug_frame_, debug_files_frame_;
  std::mutex mutex_;  // For what follows, and for libdw, which keeps what it decodes.
  std::shared_ptr<formats::CallFrames> open_eh_frame_;
  Charge charge_;
};
}  // namespace pipex::pipeline
