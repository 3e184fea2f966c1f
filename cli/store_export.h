#pragma once

#include "cli/export_destination.h"
#include "pipeline/store/window_queue.h"
#include "pipeline/store/window_writer.h"

namespace pipex::cli {

// Writes the profiles of `export` or `record` to ClickHouse.
class StoreExport final : public ExportDestination {
 public:
  // With a queue, a server that is down is no error. Throws for what would fail every window.
  StoreExport(Job& job, const std::string& url, pipeline::UserLabels labels,
              const std::optional<pipeline::WindowQueue::Options>& queue);

  void start(const RecordedTimes& times) override;
  void complete_plan(const Source& source, bool is_alone, stages::Plan& plan) override;
  bool takes_parts() const override { return true; }
  void add_part(const pipeline::Profile& part, const pipeline::EventChoice& events) override;
  void write(const pipeline::Profile& profile, const pipeline::Timeline& timeline,
             const pipeline::EventChoice& events, u64 window) override;
  void finish() override;

 private:
  pipeline::WindowWriter& writer();
  void send();

  Job& job_;
  pipeline::StoreUrl url_;
  RecordedTimes recorded_times_;  // The time before the first sample and after the last counts too.
  pipeline::WindowWriter::Origin origin_;
  std::optional<pipeline::WindowWriter> writer_;
  pipeline::WindowWriter::Facts last_;  // Of the last window.
  pipeline::Quality earlier_;           // Up to the last window.
  std::optional<pipeline::WindowQueue> queue_;
  // Used with `sender_` if there is no queue.
  std::optional<pipeline::StoreConnection> connection_;
  std::optional<pipeline::WindowSender> sender_;
};

}  // namespace pipex::cli
