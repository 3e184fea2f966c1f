#pragma once
#include "cli/call_graph_flags.h"
#include "cli/inputs.h"
#include "cli/report_keys.h"
#include "pipeline/tables/report_options.h"
#include "pipeline/views/report/peek.h"

namespace pipex::cli {
// The flags that shape a report. What they leave open is decided by the recording, as perf decides
// it.
class ReportLayout {
 public:
  // What an input holds, as far as it bears on the report.
  struct Contents {
    Contents(const Source& source, pipeline::Weighing weighing);
    // A copy that takes the default sort keys and tracepoint fields from the first input.
    Contents after(const Contents& first) const;

    bool has_states = true, has_callchains = true, has_groups = false;
    bool counts_branches = false, has_only_tracepoints = false;  // These decide the default keys.
    u64 sample_fields = 0;
    pipeline::Details lacks = {};  // Of a pprof or folded file.
    bool is_recording = true, has_labels = false, is_latency = false, has_wake_ups = false;
    ReportKeys::TraceFields trace_fields = {};
  };
  struct Shape {
    pipeline::ReportOptions options;
    pipeline::Details details = {};  // What the profile must keep.
    std::string refusal = {};        // Set if the recording's samples lack what was asked for.
    stages::SortKeyMaker::Options sample_keys = {};
  };

  explicit ReportLayout(Flags& flags);
  Shape shape_for(const Contents& contents, const pipeline::Selection& selection);
  // Throws if a flag was given that only a table can honour.
  pipeline::PeekOptions for_peek(const formats::Pattern& pattern, bool quiet) const;

  bool names_key(std::string_view name) const;
  bool is_data() const { return given_.format != pipeline::ReportOptions::Format::text; }
  bool shows_empty_events() const { return !given_.skips_empty.value_or(true); }
  bool hides_unnamed() const { return hides_unnamed_; }

 private:
  using Columns = std::vector<const pipeline::Column*>;

  void add_row_flags(Flags& flags);
  void add_column_flags(Flags& flags);
  void check_flags() const;
  Columns columns_named(std::string_view list, const Contents& contents);
  std::string refusal_of(const Contents& contents, const Shape& shape, bool by_branch) const;
  Columns sort_keys(const Contents& contents, bool by_branch);
  void arrange_columns(const Contents& contents, const Columns& keys,
                       const pipeline::Selection& selection, pipeline::ReportOptions& options);
  bool adds_to_default_fields() const { return fields_.empty() || fields_.starts_with('+'); }

  pipeline::ReportOptions given_;
  CallGraphFlags graphs_;
  ReportKeys columns_;
  std::string keys_, fields_;
  bool shows_samples_ = false, shows_periods_ = false, shows_modes_ = false, hides_unnamed_ = false;
  std::optional<bool> children_, branches_, groups_, colour_;
};
}  // namespace pipex::cli
