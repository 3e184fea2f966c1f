#pragma once

#include "cli/export_destination.h"
#include "cli/export_options.h"

namespace pipex::cli {

// Writes the profile of the inputs, or one for each window.
class ExportJob {
 public:
  // What a recorder knows beyond its stream.
  struct Recorded {
    bool is_unbuffered = false;  // It does not buffer, so no records means no activity.
    ExportDestination::RecordedTimes times = [] { return std::pair<u64, u64>(); };
    std::function<void()> check = [] {};  // It runs before each profile is written, and may throw.
  };

  // Opens the destination, so that a wrong one is found before the workload has run. `inputs` is
  // null for a command that is being recorded.
  ExportJob(Job& job, const ExportOptions& options, const Inputs* inputs);

  void run(Inputs& inputs, Recorded recorded);

 private:
  stages::Plan plan_for(const Source& source, bool is_alone);
  void choose_events(const pipeline::Profile& profile);

  Job& job_;
  const ExportOptions& options_;
  pipeline::EventChoice events_;
  Recorded recorded_;
  std::string input_name_;
  bool is_checked_ = false;
  std::unique_ptr<ExportDestination> destination_;
};

}  // namespace pipex::cli
