#pragma once

#include "cli/flags.h"
#include "pipeline/io/input.h"
#include "pipeline/store/window_queue.h"
#include "pipeline/views/annotate/source_files.h"
#include "pipeline/views/export/exporters.h"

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

}  // namespace pipex::cli
