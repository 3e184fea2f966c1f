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

// To add a format, write its function in a file of its own and list it in exporters.cpp.
struct Exporter {
  std::string_view name;
  std::string_view extensions;  // Separated by blanks.
  Details details;              // What the profile must keep for it.
  bool needs_timeline = false, is_binary = false, is_drawn = false, has_labels = false;
  void (*write)(const ExportInput&, Output&);
};

// These return null if there is none.
const Exporter* exporter_named(std::string_view name);
const Exporter* exporter_of_path(std::string_view path);
std::string exporter_names();
}  // namespace pipex::pipeline
