#pragma once
#include <array>
#include <optional>

#include "pipeline/core/flag_set.h"
#include "pipeline/recording/recording.h"

namespace pipex::pipeline {
enum class ScriptField : u8 {
  comm,
  pid,
  tid,
  cpu,
  misc,
  time,
  period,
  event,
  trace,
  addr,
  data_source,
  weight,
  instruction_latency,
  ip,
  symbol,
  symbol_offset,
  dso,
  dso_offset,
  source_line,
  interrupt_registers,
  user_registers,
  branches,
  branch_symbols,
  branch_offsets,
  physical_address,
  data_page_size,
  code_page_size,
  cgroup,
  time_of_day,
  source_code,
  instruction,
  instruction_length,
};
using ScriptFieldSet = FlagSet<ScriptField>;

constexpr ScriptFieldSet kBranchFields{ScriptField::branches, ScriptField::branch_symbols,
                                       ScriptField::branch_offsets};
constexpr ScriptFieldSet kInstructionFields{ScriptField::instruction,
                                            ScriptField::instruction_length};
// Those that need the part of a sample that has no fixed place.
constexpr ScriptFieldSet kTailFields = kBranchFields.with(
    {ScriptField::data_source, ScriptField::weight, ScriptField::instruction_latency,
     ScriptField::interrupt_registers, ScriptField::user_registers, ScriptField::physical_address,
     ScriptField::data_page_size, ScriptField::code_page_size, ScriptField::cgroup});

// Throws if no event's samples hold what the field of this name shows.
void check_sampled(const Recording& recording, std::string_view field_name);
// Throws if the recording's times cannot be turned into times of day.
void check_wall_clock(const Recording& recording);

// The fields that `script` prints for each kind of event.
class ScriptFields {
 public:
  // Takes one -F: "[hw:|sw:|trace:]a,b" or "+a,-b". Throws std::runtime_error.
  void apply(std::string_view list);
  // Fields that the event's samples do not have are left out.
  ScriptFieldSet of(const EventType& event, bool hides_callchains) const;
  // Throws if a field that was asked for by name is in no event's samples. As with perf, branches
  // are only left out.
  void check(const Recording& recording) const;
  // Whether any kind of event was given one of these fields by name.
  bool names(ScriptFieldSet fields) const;
  // Whether any kind of event may be given one of these fields, by name or by default.
  bool may_show(ScriptFieldSet fields) const;
  static std::string all_names();

 private:
  struct Choice {
    std::optional<ScriptFieldSet> listed;
    ScriptFieldSet added = {}, removed = {};

    ScriptFieldSet applied_to(ScriptFieldSet unless_listed) const {
      return listed.value_or(unless_listed).with(added).without(removed);
    }
  };
  std::array<Choice, 6> by_type_;  // Types past the last count as hardware.
};
}  // namespace pipex::pipeline
