#pragma once

#include "packaging/compat/session.h"
#include "pipeline/views/export/exporters.h"

namespace pipex::pipeline {

struct ExportSource {
  const Session& session;
  const Profile& profile;
  const Timeline& timeline;
  const EventChoice& events;
  u64 wall_clock_offset_ns;
};

struct ExportFormat {
  std::string_view name, extensions;
  u32 details;
  bool needs_timeline, is_binary;
  void (*write)(const ExportSource&, Output&);
};

// These know the four formats of release 0.1, and return null for others.
const ExportFormat* export_format_named(std::string_view name);
const ExportFormat* export_format_of_path(std::string_view path);
std::string export_format_names();

}  // namespace pipex::pipeline
