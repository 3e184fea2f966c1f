#pragma once

#include "cli/inputs.h"
#include "pipeline/store/window_queue.h"
#include "pipeline/store/window_writer.h"

namespace pipex::cli {

// Writes the profiles of `export` or `record` to ClickHouse.
class StoreExport {
 public:
  using RecordedTimes = std::function<std::pair<u64, u64>()>;  // Zero for what is not known.

  // With a queue, a server that is down is no error. Throws for what would fail every window.
  StoreExport(Job& job, const std::string& url, pipeline::UserLabels labels,
              const std::optional<pipeline::WindowQueue::Options>& queue);

  void start();
  // The first input gives the host and the time, if the profile does not.
  void note_input(const Source& source);
  void add_part(const pipeline::Profile& part, const pipeline::EventChoice& events);
  void write(const pipeline::Profile& profile, const pipeline::EventChoice& events);
  void finish();

  RecordedTimes recorded_times = [] { return std::pair<u64, u64>(); };

 private:
  pipeline::WindowWriter& writer();
  void send();

  Job& job_;
  pipeline::StoreUrl url_;
  pipeline::WindowWriter::Origin origin_;
  std::optional<pipeline::WindowWriter> writer_;
  pipeline::WindowWriter::Facts last_;  // Of the last window.
  pipeline::Quality earlier_;           // Up to the last window.
  std::optional<pipeline::WindowQueue> queue_;
  std::optional<pipeline::StoreConnection> connection_;  // These two are for when there is none.
  std::optional<pipeline::WindowSender> sender_;
};

}  // namespace pipex::cli
