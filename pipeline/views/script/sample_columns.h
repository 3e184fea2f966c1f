#pragma once
#include <map>

#include "formats/perf/trace_fields.h"
#include "pipeline/core/user_label.h"
#include "pipeline/recording/recording.h"

namespace pipex::pipeline {
struct SampleColumn {
  enum class Kind : u8 {
    comm,
    pid,
    tid,
    cpu,
    time,
    event,
    period,
    symbol,
    dso,
    stack,
    time_of_day,
    ip,
    symbol_offset,
    source_line,
    address,
    weight,
    cgroup,
    tracepoint_field,
    label,
  };

  std::string name;
  Kind kind = Kind::label;
  u64 needs = 0;           // Any of these sample fields.
  std::string value = {};  // Of a label.
};

// The columns of `script --format`, which are the same for all events of a recording.
class SampleColumns {
 public:
  using FieldsByColumn = std::map<std::string, formats::TraceField>;

  // `lists` are the values of -F. Throws std::runtime_error.
  SampleColumns(const Recording& recording, const std::vector<std::string>& lists,
                const UserLabels& labels, MemoryBudget& budget);

  const std::vector<SampleColumn>& all() const { return columns_; }
  bool has(SampleColumn::Kind kind) const;
  // Null unless the event is a tracepoint. Throws for one that began after the columns were chosen.
  const FieldsByColumn* fields_of(const EventType& event) const;

 private:
  void gather_tracepoint_fields(const Recording& recording, MemoryBudget& budget);
  void apply(std::string_view list, const Recording& recording);
  std::vector<SampleColumn> named(std::string_view name) const;

  std::vector<SampleColumn> columns_, tracepoint_columns_;
  std::map<u64, FieldsByColumn> fields_;  // By the tracepoint's ID.
  Charge charge_;
};
}  // namespace pipex::pipeline
