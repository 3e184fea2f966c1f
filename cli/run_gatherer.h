#pragma once

#include "cli/inputs.h"
#include "pipeline/compare/comparison.h"
#include "pipeline/profile/command_names.h"

namespace pipex::cli {

// Reads the inputs of `diff` into a log of runs, and refuses a gate that they cannot decide.
class RunGatherer {
 public:
  RunGatherer(Job& job, std::string event, const pipeline::Comparison::Rules& rules);

  // The first `base_count` are the base.
  void read(Inputs& inputs, std::size_t base_count);
  void check_calls(const pipeline::Comparison& comparison) const;

  const pipeline::RunStacks& log() const { return log_; }
  pipeline::ProfileEvent event() const { return event_.event().value_or(pipeline::ProfileEvent()); }

 private:
  stages::Plan plan_for(const Source& source, pipeline::Side side);
  void add_part(const pipeline::Profile& part);
  void check_run(bool gates_callers) const;
  void check_commands() const;
  void refuse_or_warn(bool is_gated, std::string_view kind, const std::string& problem) const;

  Job& job_;
  const pipeline::Comparison::Rules& rules_;
  pipeline::CommonEvent event_;
  pipeline::RunStacks log_;
  pipeline::Charge charge_;
  pipeline::Selection::Names missing_commands_;  // Of --comms.
  pipeline::CommandNames commands_;
};

}  // namespace pipex::cli
