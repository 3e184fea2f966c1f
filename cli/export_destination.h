#pragma once

#include "cli/inputs.h"
#include "pipeline/profile/event_choice.h"

namespace pipex::cli {

// Where the profiles of `export` or `record` go.
class ExportDestination {
 public:
  // When recording started and ended. Zero for what is not known.
  using RecordedTimes = std::function<std::pair<u64, u64>()>;

  ExportDestination() = default;
  ExportDestination(const ExportDestination&) = delete;
  ExportDestination& operator=(const ExportDestination&) = delete;
  virtual ~ExportDestination() = default;

  virtual void start(const RecordedTimes& /*times*/) {}
  // Fills in what the profile of an input must hold. Throws if the input cannot give that.
  virtual void complete_plan(const Source& source, bool is_alone, stages::Plan& plan) = 0;
  // Whether a profile that outgrows its quota goes to `add_part`. If not, it is shrunk.
  virtual bool takes_parts() const = 0;
  virtual void add_part(const pipeline::Profile& part, const pipeline::EventChoice& events) = 0;
  // The profile of a window, or its last part.
  virtual void write(const pipeline::Profile& profile, const pipeline::Timeline& timeline,
                     const pipeline::EventChoice& events, u64 window) = 0;
  // Waits until all that was written has been dealt with.
  virtual void finish() = 0;
};

}  // namespace pipex::cli
