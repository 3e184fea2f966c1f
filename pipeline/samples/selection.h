#pragma once
#include <algorithm>
#include <atomic>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "pipeline/samples/name_hints.h"

namespace pipex::pipeline {
struct SampleCounts {
  u64 selected = 0;
  u64 unnamed = 0;  // Of the selected ones, those whose leaf has no name.
};

// Which samples a command is about. An empty list selects all.
struct Selection {
  struct Range {
    u64 first = 0, last = ~u64{0};
  };
  enum class TimeBase : u8 {
    clock,
    first_sample,
    shares,  // Parts in kWholeTime of a recording's length, until that is known.
  };
  using Names = std::set<std::string, std::less<>>;

  std::set<i32> pids, tids;
  Names comms, dsos, symbols;
  std::vector<Range> cpus, times;
  bool looks_at_callers = false;  // DSOs and symbols may match any frame, inlined ones too.
  TimeBase time_base = TimeBase::clock;
  const std::atomic<u64>* first_sample_time =
      nullptr;                               // The recording's, if `times` count from it.
  std::string symbol_part = {};              // What a function's name must contain.
  std::map<std::string, Names> labels = {};  // For each key, one of the values.
  std::shared_ptr<NameHints> hints = {};     // If set, it is told of the names that are tried.

  static constexpr u64 kWholeTime = 1'000'000'000'000;

  bool needs_locations() const { return !dsos.empty() || !symbols.empty() || !symbol_part.empty(); }
  bool is_everything() const {
    return pids.empty() && tids.empty() && comms.empty() && !needs_locations() && cpus.empty() &&
           times.empty() && labels.empty();
  }
  // Returns the part that needs names, and leaves the rest.
  Selection take_symbol_filter() {
    Selection symbol_filter;
    symbol_filter.dsos.swap(dsos);
    symbol_filter.symbols.swap(symbols);
    symbol_filter.symbol_part.swap(symbol_part);
    symbol_filter.looks_at_callers = looks_at_callers;
    symbol_filter.hints = hints;
    return symbol_filter;
  }
  bool has_moment(u64 time, i32 cpu) const {
    return time >= origin() && is_among(times, time - origin()) &&
           is_among(cpus, static_cast<u64>(cpu));
  }
  // Whether `times` are relative to a first sample that has not arrived. Until then none matches.
  bool awaits_origin() const { return origin() == ~u64{0}; }
  std::vector<Range> times_on_clock() const {
    std::vector<Range> moved = times;
    for (auto& [first, last] : moved) {
      for (u64* time : {&first, &last}) *time = saturating_add(origin(), *time);
    }
    return moved;
  }
  bool has_symbol(std::string_view dso_name, std::string_view dso_path,
                  std::string_view function) const {
    if (hints && needs_locations()) {
      hints->note(NameHints::Flag::dsos, dso_name, dso_path);
      hints->note(NameHints::Flag::symbols, function);
      hints->note(NameHints::Flag::symbol_filter, function);
    }
    return (dsos.empty() || dsos.contains(dso_name) || dsos.contains(dso_path)) &&
           (symbols.empty() || symbols.contains(function)) &&
           function.find(symbol_part) != std::string_view::npos;
  }
  bool has_task(i32 pid, i32 tid, std::string_view comm) const {
    if (hints && !comms.empty()) hints->note(NameHints::Flag::comms, comm);
    return (pids.empty() || pids.contains(pid)) && (tids.empty() || tids.contains(tid)) &&
           (comms.empty() || comms.contains(comm));
  }

 private:
  u64 origin() const {
    if (first_sample_time == nullptr) return 0;
    const u64 first = *first_sample_time;
    return first != 0 ? first : ~u64{0};
  }
  static bool is_among(const std::vector<Range>& ranges, u64 value) {
    return ranges.empty() || std::ranges::any_of(ranges, [value](const Range& range) {
             return range.first <= value && value <= range.last;
           });
  }
};
}  // namespace pipex::pipeline
