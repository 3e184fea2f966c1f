#pragma once

#include <algorithm>
#include <limits>

#include "formats/bytes.h"

namespace pipex::pipeline {

// A part of the usable budget: a percentage of it, up to a size beyond which more gains nothing.
struct Share {
  double percent;
  u64 most = std::numeric_limits<u64>::max();

  constexpr u64 of(u64 usable) const {
    return std::min(most, static_cast<u64>(static_cast<double>(usable) / 100 * percent));
  }
};

// The whole policy. Owners that shed load keep to a fixed share, so that what they shed does not
// depend on timing. The shares add up to more than the budget, since they are not all full at once:
// DSOs take whatever is left, and are evicted to make room.
namespace shares {

// Input.
constexpr Share kUsualPipeQueue{6.25, 4 * kMiB};  // Enough to ride out a scheduler's time slice.
constexpr Share kStalledPipeQueue{25};            // A recorder that cannot write loses samples.
constexpr Share kFreeBesidePipeQueue{25};         // The queue grows only while this much is free.
constexpr Share kReadAhead{3, 2 * kMiB};          // For a file, and again for what is inflated.
constexpr Share kSpareChunks{4, 6 * kMiB};        // Reusing a chunk spares its page faults.
constexpr Share kZstdWindow{25};                  // The recorder chose it, and it cannot shrink.

// Events that wait.
constexpr Share kOrdering{25};  // Two rounds of a large machine.
constexpr Share kHeaderRecords{12.5,
                               16 * kMiB};    // Until the chain is built; they then are ordered.
constexpr Share kDeferredSamples{6.25};       // What waits for a callchain; more goes to disk.
constexpr Share kUnwinding{6.25, 16 * kMiB};  // Stack dumps that are with the workers.

// What cannot be dropped. Beyond these, the run is refused.
constexpr Share kHeader{25};
constexpr Share kSelection{4};
constexpr Share kThreadClocks{25};   // The stack at which each thread waits.
constexpr Share kLiveProcesses{75};  // With the DSOs that they name, once those are evicted.

// Caches. They start afresh at their share, and the output does not change.
constexpr Share kAddressCache{1.875};           // Each of them; more would not fit a CPU's cache.
constexpr Share kLocations{7.5};                // Half again is needed while its tables grow.
constexpr Share kUnwindRules{3.75};             // Most addresses have one of a few rules.
constexpr Share kScriptText{7.5, 24 * kMiB};    // Beyond that, making a line anew is as quick.
constexpr Share kKnownStacks{1.875, 6 * kMiB};  // As the address caches.
constexpr Share kRawCounts{7.5, 8 * kMiB};      // More makes the wait for names long.
constexpr Share kRawStacks{7.5,
                           16 * kMiB};  // The same with callers, which are named again each time.
constexpr Share kUncountedSamples{1.5, 2 * kMiB};  // Chunks that wait for a worker, twice over.
constexpr Share kUnnamedAddresses{2, 2 * kMiB};    // Sorted together, to be named in order.
constexpr Share kCountedMaps{3.75, 4 * kMiB};      // Maps that only raw counts keep alive.

// Results.
constexpr Share kProfile{30};             // Beyond it, the profile is pruned,
constexpr Share kPrunedProfile{20};       // to about this at most,
constexpr Share kPruning{30};             // which needs this for the copy.
constexpr Share kImportedStack{12.5};     // One stack of a file may come on top, before pruning.
constexpr Share kImportedTables{20};      // Where a pprof file's parts are, and what they became.
constexpr Share kReportRows{40};          // By then the caches and DSOs have made room.
constexpr Share kWritingResults{12.5};    // Sorting, beyond as much again as the results.
constexpr Share kTimelineInMemory{12.5};  // More means fewer passes over its file.
constexpr Share kComparedFunctions{40};   // Their names beside a profile, and later their figures.
constexpr Share kComparedCalls{20};       // Who calls whom, once the profiles are gone.
constexpr Share kComparedStacks{6.25};    // More go to disk.
constexpr Share kDrawnStacks{25};         // A comparison that is drawn.
constexpr Share kReversedStacks{6.25};    // Only what is wide enough to draw.
constexpr Share kAnnotatedCode{20};       // The instructions of one function.
constexpr Share kCompressor{15, 64 * kMiB};  // High levels shrink their tables to fit.

// DSOs.
constexpr Share kInflatedFile{3, 64 * kMiB};  // A larger module or .gnu_debugdata goes to disk.
constexpr Share kSmallTables{12.5};           // Loaded even if no room could be made.
constexpr Share kGrowingTable{30, 8 * kMiB};  // A table spills as it is built, unless this is free.
constexpr Share kUnspilledTables{30};  // What one file's tables can count on with no room on disk.
constexpr Share kDebugCache{5, 32 * kMiB};  // Pages and abbreviations of one binary's DWARF.
constexpr Share kCallFrames{10};            // Larger unwind tables are read entry by entry.
constexpr Share kFreeBesidePreloads{50};    // Workers load ahead only when memory is plenty.
constexpr Share kHeadroom{6.25};            // For a batch, or a unit, before the next check.
constexpr Share kEvictionSlack{12.5};       // Evicting this much more makes eviction rare.
constexpr Share kUnexplainedGrowth{3.125};  // Less is not worth a malloc_trim.

}  // namespace shares

}  // namespace pipex::pipeline
