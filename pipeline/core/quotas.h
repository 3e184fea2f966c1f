#pragma once

#include <algorithm>
#include <limits>

#include "formats/bytes.h"

namespace pipex::pipeline {

// A part of the usable budget: a percentage of it, up to a size beyond which more gains nothing.
struct Quota {
  double percent;
  u64 most = std::numeric_limits<u64>::max();

  constexpr u64 of(u64 usable) const {
    return std::min(most, static_cast<u64>(static_cast<double>(usable) / 100 * percent));
  }
};

// All memory quotas. A component that drops or flushes data under pressure has a fixed quota, so
// that the result does not depend on timing. The quotas add up to more than the budget, since they
// are not all full at once: DSOs take whatever is left, and are evicted to make room.
namespace quotas {

// Input.
constexpr Quota kUsualPipeQueue{6.25, 4 * kMiB};  // Enough to ride out a scheduler's time slice.
constexpr Quota kStalledPipeQueue{25};            // A recorder that cannot write loses samples.
constexpr Quota kFreeBesidePipeQueue{25};         // The queue grows only while this much is free.
constexpr Quota kRingBuffers{12.5};               // The recorder's, which the kernel locks.
constexpr Quota kReadAhead{3, 4 * kMiB};          // For a file, and again for what is inflated.
constexpr Quota kSpareChunks{4, 16 * kMiB};       // Reusing a chunk spares its page faults.
constexpr Quota kZstdWindow{25};                  // The recorder chose it, and it cannot shrink.

// Events that wait.
constexpr Quota kOrdering{25};                    // Two rounds of a large machine.
constexpr Quota kHeaderRecords{12.5, 16 * kMiB};  // Until the chain is built.
constexpr Quota kDeferredSamples{6.25};           // What waits for a callchain; more goes to disk.
constexpr Quota kSampleBatches{8, 64 * kMiB};     // Decoded samples that are with the workers.

// What cannot be dropped. Beyond these, the run is refused.
constexpr Quota kHeader{25};
constexpr Quota kSelection{4};
constexpr Quota kThreadClocks{25};   // The stack at which each thread waits.
constexpr Quota kLiveProcesses{75};  // With the DSOs that they name, once those are evicted.

// Caches. They start afresh at their quota, and the output does not change.
constexpr Quota kLocations{5};                  // One batch may exceed it by the same amount.
constexpr Quota kUnwindRules{3.75};             // Most addresses have one of a few rules.
constexpr Quota kScriptText{4, 24 * kMiB};      // Escaped names and source lines.
constexpr Quota kSymbolPages{1, 4 * kMiB};      // For all symbol tables together.
constexpr Quota kKnownStacks{1.875, 2 * kMiB};  // More would not fit a CPU's cache.

// Results.
constexpr Quota kProfile{30};              // Beyond it, the profile is shrunk,
constexpr Quota kShrunkProfile{20};        // to about this at most,
constexpr Quota kCopyForShrinking{30};     // which needs this for the copy.
constexpr Quota kImportedStack{12.5};      // Excess over kProfile for one imported stack.
constexpr Quota kImportedTables{20};       // An imported profile's index and decoded tables.
constexpr Quota kLabelSets{10};            // The distinct labels of windows read from ClickHouse.
constexpr Quota kStoredWindow{25};         // One window's weights: a single ClickHouse row.
constexpr Quota kSentRows{10, 48 * kMiB};  // Stacks being sent to ClickHouse, or already sent.
constexpr Quota kReportRows{40};           // By then the caches and DSOs have made room.
constexpr Quota kWritingResults{12.5};     // For sorting, on top of a copy of the results.
constexpr Quota kTimelineInMemory{12.5};   // More means fewer passes over its file.
constexpr Quota kTimeBins{4, 24 * kMiB};   // Beyond it, the bins get wider.
constexpr Quota kComparedFunctions{40};    // Names while a profile is read; later, statistics.
constexpr Quota kComparedCalls{20};        // Who calls whom, once the profiles are gone.
constexpr Quota kComparedStacks{6.25};     // More go to disk.
constexpr Quota kDrawnStacks{25};          // A comparison that is drawn.
constexpr Quota kReversedStacks{6.25};     // Only what is wide enough to draw.
constexpr Quota kAnnotatedCode{20};        // The instructions of one function.
constexpr Quota kFormattedText{4, 16 * kMiB};  // Text that waits to be written.
constexpr Quota kCompressor{15, 64 * kMiB};    // High levels shrink their tables to fit.

// DSOs.
constexpr Quota kInflatedFile{3, 64 * kMiB};  // A larger module or .gnu_debugdata goes to disk.
constexpr Quota kSmallTables{12.5};           // Loaded even if no room could be made.
constexpr Quota kGrowingTable{30, 8 * kMiB};  // A table spills as it is built, unless this is free.
constexpr Quota kUnspilledTables{30};         // For one file's tables if they cannot spill to disk.
constexpr Quota kDebugCache{5, 32 * kMiB};    // Pages and abbreviations of one binary's DWARF.
constexpr Quota kCallFrames{10};              // Larger unwind tables are read entry by entry.
constexpr Quota kFreeBesidePreloads{50};      // Workers load ahead only when memory is plenty.
constexpr Quota kHeadroom{6.25};              // Kept free for the next batch or DWARF unit.
constexpr Quota kEvictionSlack{12.5};         // Evicting this much more makes eviction rare.
constexpr Quota kUnexplainedGrowth{3.125};    // Less is not worth a malloc_trim.

}  // namespace quotas

}  // namespace pipex::pipeline
