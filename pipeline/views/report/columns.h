#pragma once
#include <map>
#include <string>

#include "pipeline/profile/profile.h"

namespace pipex::pipeline {
struct RowValues {
  u64 self = 0, children = 0, samples = 0, user = 0, kernel = 0;
};

// What a sort key may look at.
struct KeySource {
  const Profile& profile;
  const Label& label;
  const ProfileFrame& frame;
  const std::map<i32, StringId>& last_comms;  // By tid.
};

// The parts of a frame by which a key tells rows apart.
namespace frame_part {
constexpr u32 kModule = 1, kFunction = 2, kFile = 4, kLine = 8, kAddress = 16;
}  // namespace frame_part

// A column of a report: a sort key, or a figure. To add one, add a line to the table in
// columns.cpp.
struct Column {
  std::string_view name, header;
  // For a key:
  std::string (*text)(const KeySource&) = nullptr;
  u32 details = 0;      // What the profile must keep for it.
  u32 frame_parts = 0;  // Zero for a key of the label.
  // For a figure:
  u64 RowValues::*value = nullptr;
  bool is_share = false;

  bool is_key() const { return text != nullptr; }
};

// Takes a name or, as perf does, its start. Null if there is no such column.
const Column* find_column(std::string_view name);
std::string column_names();

// "file.c:12", or the function or address where the line is not known.
std::string source_line_text(const Profile& profile, const ProfileFrame& frame);
}  // namespace pipex::pipeline
