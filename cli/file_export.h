#pragma once

#include "cli/binary_access.h"
#include "cli/export_destination.h"
#include "cli/export_options.h"
#include "pipeline/io/file_command.h"

namespace pipex::cli {

// Writes a profile to a file, or each window's to a numbered file.
class FileExport final : public ExportDestination {
 public:
  // Opens the first file. `inputs` is null for a command that is being recorded.
  FileExport(Job& job, const ExportOptions& options, const Inputs* inputs);

  void complete_plan(const Source& source, bool is_alone, stages::Plan& plan) override;
  bool takes_parts() const override { return !options_.format->is_drawn(); }
  void add_part(const pipeline::Profile& part, const pipeline::EventChoice& events) override;
  void write(const pipeline::Profile& profile, const pipeline::Timeline& timeline,
             const pipeline::EventChoice& events, u64 window) override;
  void finish() override;

 private:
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
  BinaryAccess access_;
  std::optional<pipeline::FileCommand> command_;
};

}  // namespace pipex::cli
