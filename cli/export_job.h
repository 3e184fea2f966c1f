#pragma once

#include "cli/binary_access.h"
#include "cli/inputs.h"
#include "cli/store_export.h"
#include "pipeline/io/file_command.h"
#include "pipeline/io/numbered_files.h"

namespace pipex::cli {

// What `export` and `record` are told to write.
struct ExportOptions {
  // All but -o, whose help differs.
  void add_flags(Flags& flags);
  // Picks the format by the output's ending, if it can.
  void choose_format();
  // Throws at flags that do not go together. With no format, a recording is written.
  void check() const;

  bool is_for_store() const { return pipeline::Input::is_store_url(output); }
  // If not, a recording is written.
  bool is_export() const { return format != nullptr || is_for_store(); }

  std::string output, event, command;
  const pipeline::Exporter* format = nullptr;
  u64 window_ns = 0;
  pipeline::Presentation presentation;
  pipeline::UserLabels labels;
  bool has_source = false;
  pipeline::SourceFiles::Paths source_paths;
  std::optional<pipeline::WindowQueue::Options> queue;
};

// Writes the profile of the inputs, or one for each window.
class ExportJob {
 public:
  // Opens the first file, so that a wrong path is found before the workload has run.
  ExportJob(Job& job, const ExportOptions& options, const Inputs* inputs);

  // A prompt stream holds nothing back, so its silence means that nothing happened.
  enum class Stream : u8 { any, prompt };
  // For ClickHouse, which also counts the time before the first sample and after the last.
  void take_times_from(StoreExport::RecordedTimes times) {
    if (store_) store_->recorded_times = std::move(times);
  }
  // `check` runs before each file is written, and may throw.
  void run(Inputs& inputs, Stream stream = Stream::any, std::function<void()> check = {});

 private:
  stages::Plan plan_for(const Source& source, std::size_t inputs);
  pipeline::ProfileBuilder::Options contents_for(const Source& source, std::size_t inputs,
                                                 pipeline::Weighing weighing);
  void write(const pipeline::Profile& profile, const pipeline::Timeline& timeline, u64 window);
  void write_part(const pipeline::Profile& part);
  void choose_events(const pipeline::Profile& profile);
  void open(u64 window);
  std::string path_of(u64 window) const;

  Job& job_;
  const ExportOptions& options_;
  const Inputs* inputs_;
  u64 first_window_ = 0;  // After those of earlier runs.
  std::unique_ptr<pipeline::Target> target_;
  // A window's number is known only at its end, so its earlier parts wait in a temporary file.
  pipeline::UniqueFd parts_file_;
  std::optional<pipeline::Output> parts_;
  std::unique_ptr<pipeline::ExportWriter> writer_;  // Once there has been a part.
  pipeline::EventChoice events_;
  std::function<void()> check_;
  std::string input_name_;
  bool is_checked_ = false, is_prompt_ = false;
  BinaryAccess access_;
  std::optional<pipeline::FileCommand> command_;
  std::optional<StoreExport> store_;  // It takes the place of the files.
};

}  // namespace pipex::cli
