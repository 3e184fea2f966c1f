#pragma once
#include "pipeline/views/report/peek.h"
#include "pipeline/views/report/report_options.h"
#include "stages/commands/common_flags.h"
#include "stages/commands/inputs.h"

namespace pipex::commands {
// The flags that shape a report. What they leave open is decided by the recording, as perf decides
// it.
class ReportLayout {
 public:
  // What an input holds, as far as it bears on the report.
  struct Contents {
    Contents(const Source& source, pipeline::Weighing weighing);
    // With the same keys as an input before it.
    Contents after(const Contents& first) const;

    bool has_states = true, has_callchains = true, has_groups = false;
    bool counts_branches = false, has_only_tracepoints = false;  // These decide the default keys.
    u64 sample_fields = 0;
    pipeline::Details lacks = {};  // Of a pprof or folded file.
  };
  struct Shape {
    pipeline::ReportOptions options;
    pipeline::Details details = {};  // What the profile must keep.
    std::string refusal = {};        // Set if the recording's samples lack what was asked for.
  };

  explicit ReportLayout(Flags& flags);
  Shape shape_for(const Contents& contents, const pipeline::Selection& selection) const;
  // Throws if a flag was given that only a table can honour.
  pipeline::PeekOptions for_peek(const formats::Pattern& pattern, bool quiet) const;

 private:
  using Columns = std::vector<const pipeline::Column*>;
  void set_call_graph(std::string_view list);
  std::string refusal_of(const Contents& contents, const Columns& keys, bool by_branch) const;
  Columns sort_keys(const Contents& contents, bool by_branch) const;
  void arrange_columns(const Columns& keys, const pipeline::Selection& selection,
                       pipeline::ReportOptions& options) const;

  pipeline::ReportOptions given_;
  Columns keys_, fields_, counts_;
  bool adds_to_default_keys_ = false, adds_to_default_fields_ = true;
  bool asks_for_call_graph_ = false, has_threshold_ = false;
  std::optional<bool> children_, callers_first_, branches_, groups_, colour_;
};
}  // namespace pipex::commands
