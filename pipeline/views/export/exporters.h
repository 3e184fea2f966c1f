#pragma once
#include "pipeline/core/user_label.h"
#include "pipeline/io/output.h"
#include "pipeline/io/services.h"
#include "pipeline/profile/event_choice.h"
#include "pipeline/profile/timeline.h"

namespace pipex::pipeline {
class SourceFiles;

// What only a picture or a page can honour.
struct Presentation {
  std::string title = {};  // If empty, the view makes one.
  bool is_reversed = false;
};

struct ExportInput {
  Services services;
  const Profile& profile;
  const Timeline& timeline;
  const EventChoice& events;
  Presentation presentation = {};
  SourceFiles* sources = nullptr;  // If set, a page has hot lines. The profile must have lines.
  UserLabels labels = {};
};

// Writes one export. A profile that outgrows its memory is given in parts, and nothing is lost.
class ExportWriter {
 public:
  virtual ~ExportWriter() = default;
  // Each part but the last. Its timeline is empty, and its totals count the parts before it too.
  virtual void add(const ExportInput& part) = 0;
  virtual void finish(const ExportInput& last_part) = 0;
};

// To add a format, write its function in a file of its own and list it in exporters.cpp.
struct Exporter {
  std::string_view name;
  std::string_view extensions;  // Separated by blanks.
  Details details;              // What the profile must keep for it.
  bool needs_timeline = false, is_binary = false, has_labels = false;
  bool shows_time = false;  // It draws time bins and wakers, if the input has them.
  // A picture sets `draw`, and gets the whole profile at once, shrunk to fit in memory. Any other
  // format sets `start`.
  void (*draw)(const ExportInput&, Output&) = nullptr;
  std::unique_ptr<ExportWriter> (*start)(Output&) = nullptr;

  bool is_drawn() const { return draw != nullptr; }
  void write(const ExportInput& whole, Output& output) const {
    is_drawn() ? draw(whole, output) : start(output)->finish(whole);
  }
};

// These return null if there is none.
const Exporter* exporter_named(std::string_view name);
const Exporter* exporter_of_path(std::string_view path);
std::string exporter_names();
}  // namespace pipex::pipeline
