#pragma once
#include "pipeline/views/report/report_options.h"
#include "stages/commands/common_flags.h"

namespace pipex::commands {
// The flags that shape a report. What they leave open is decided by the recording, as perf decides
// it.
class ReportLayout {
 public:
  struct Shape {
    pipeline::ReportOptions options;
    pipeline::Details details = {};  // What the profile must keep.
    std::string refusal = {};        // Set if the recording's samples lack what was asked for.
  };

  explicit ReportLayout(Flags& flags);
  Shape shape_for(const pipeline::Recording& recording, const pipeline::Selection& selection) const;

 private:
  using Columns = std::vector<const pipeline::Column*>;
  void set_call_graph(std::string_view list);
  std::string refusal_of(const pipeline::Recording& recording, const Columns& keys,
                         bool by_branch) const;
  Columns sort_keys(const pipeline::Recording& recording, bool by_branch) const;
  void arrange_columns(const Columns& keys, const pipeline::Selection& selection,
                       pipeline::ReportOptions& options) const;

  pipeline::ReportOptions given_;
  Columns keys_, fields_, counts_;
  bool adds_to_default_keys_ = false, adds_to_default_fields_ = true;
  bool asks_for_call_graph_ = false, has_threshold_ = false;
  std::optional<bool> children_, callers_first_, branches_, groups_, colour_;
};
}  // namespace pipex::commands
