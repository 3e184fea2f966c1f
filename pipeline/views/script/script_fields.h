#pragma once
#include <array>
#include <optional>

#include "pipeline/recording/recording.h"

namespace pipex::pipeline {
namespace script_field {
constexpr u32 kComm = 1U << 0, kPid = 1U << 1, kTid = 1U << 2, kCpu = 1U << 3, kMisc = 1U << 4,
              kTime = 1U << 5;
constexpr u32 kPeriod = 1U << 6, kEvent = 1U << 7, kTrace = 1U << 8, kAddr = 1U << 9,
              kDataSource = 1U << 10;
constexpr u32 kWeight = 1U << 11, kInstructionLatency = 1U << 12, kIp = 1U << 13,
              kSymbol = 1U << 14;
constexpr u32 kSymbolOffset = 1U << 15, kDso = 1U << 16, kDsoOffset = 1U << 17,
              kSourceLine = 1U << 18;
constexpr u32 kInterruptRegisters = 1U << 19, kUserRegisters = 1U << 20, kBranches = 1U << 21;
constexpr u32 kBranchSymbols = 1U << 22, kBranchOffsets = 1U << 23, kPhysicalAddress = 1U << 24;
constexpr u32 kDataPageSize = 1U << 25, kCodePageSize = 1U << 26;
constexpr u32 kOfPlace = kSymbol | kSymbolOffset | kDso | kDsoOffset | kSourceLine;
constexpr u32 kAnyBranches = kBranches | kBranchSymbols | kBranchOffsets;
constexpr u32 kOfTail = kDataSource | kWeight | kInstructionLatency | kInterruptRegisters |
                        kUserRegisters | kAnyBranches | kPhysicalAddress | kDataPageSize |
                        kCodePageSize;
}  // namespace script_field

// The fields that `script` prints for each kind of event.
class ScriptFields {
 public:
  // Takes one -F: "[hw:|sw:|trace:]a,b" or "+a,-b". Throws std::runtime_error.
  void apply(std::string_view list);
  // Fields that the event's samples do not have are left out.
  u32 of(const EventType& event) const;
  // Throws if a field that was asked for by name is in no event's samples.
  void check(const Recording& recording) const;
  // Whether any kind of event was given one of these fields by name.
  bool names(u32 fields) const;
  // Whether any kind of event may be given this field, by name or by default.
  bool may_show(u32 field) const;
  static std::string all_names();

 private:
  struct Choice {
    std::optional<u32> listed;
    u32 added = 0, removed = 0;
  };
  std::array<Choice, 6> by_type_;  // Types past the last count as hardware.
};
}  // namespace pipex::pipeline
