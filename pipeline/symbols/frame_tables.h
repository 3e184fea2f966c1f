#pragma once
#include <functional>
#include <mutex>

#include "formats/dwarf/call_frames.h"
#include "formats/dwarf/paged_call_frames.h"
#include "pipeline/core/memory_budget.h"
#include "pipeline/core/on_demand.h"
#include "pipeline/core/spinning.h"
#include "pipeline/io/paged_array.h"
#include "pipeline/symbols/layered_ranges.h"

namespace pipex::pipeline {
// The libdw handles for one DSO's call frame information, each opened when it is first needed and
// shared by all processes. Throws UnusableFile and NoRoomOnDisk.
class FrameTables {
 public:
  using FindDebugFile = std::function<const formats::ElfFile*()>;

  explicit FrameTables(const Storage& storage)
      : storage_(storage), charge_(storage.budget, Owner::dsos) {}

  // Tries .eh_frame, then the binary's .debug_frame, then the debug file's.
  std::optional<formats::FrameRule> rule_at(const formats::ElfFile& binary,
                                            const FindDebugFile& find_debug_file, u64 address,
                                            unsigned register_count);
  // Tries .eh_frame alone, and only if it is open. Safe from any thread.
  std::optional<formats::FrameRule> open_rule_at(u64 address, unsigned register_count);

  // Frees all but the indexes of large tables, which it moves to disk. Returns whether there are
  // any.
  bool shrink();

 private:
  // A table that is too large to hold.
  struct Paged {
    Paged(const Storage& storage, const formats::ElfFile& file,
          formats::CallFrames::Section section);
    formats::PagedCallFrames frames;
    LayeredRanges ranges;
    PagedArray<u64> entries;
  };
  struct Table {
    std::shared_ptr<formats::CallFrames> whole;
    std::shared_ptr<Paged> paged;
  };

  std::shared_ptr<Table> open(const formats::ElfFile* file, formats::CallFrames::Section section);
  std::optional<formats::FrameRule> rule_in(formats::CallFrames& table, u64 address,
                                            unsigned register_count);

  Storage storage_;
  OnDemand<Table> eh_frame_, debug_frame_, debug_files_frame_;
  SpinningMutex<> mutex_;  // For what follows, and for libdw, which keeps what it decodes.
  std::shared_ptr<formats::CallFrames> open_eh_frame_;
  Charge charge_;
};
}  // namespace pipex::pipeline
