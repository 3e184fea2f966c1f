#pragma once
#include "pipeline/io/output.h"
#include "pipeline/profile/event_choice.h"
#include "pipeline/profile/timeline.h"

namespace pipex::pipeline {
struct ExportSource {
  const Session& session;
  const Profile& profile;
  const Timeline& timeline;
  const EventChoice& events;
  u64 wall_clock_offset_ns;  // Added to a sample's time, it gives the time since 1970; zero if not
                             // known.
};

// To add a format, write its function in a file of its own and list it in formats.cpp.
struct ExportFormat {
  std::string_view name;
  std::string_view extensions;  // Separated by blanks.
  u32 details;                  // What the profile must keep for it.
  bool needs_timeline, is_binary;
  void (*write)(const ExportSource&, Output&);
};

// These return null if there is none.
const ExportFormat* export_format_named(std::string_view name);
const ExportFormat* export_format_of_path(std::string_view path);
std::string export_format_names();
}  // namespace pipex::pipeline
