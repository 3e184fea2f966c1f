#pragma once
#include <map>
#include <string>

#include "pipeline/profile/profile.h"

namespace pipex::pipeline {
struct RowValues {
  u64 self = 0, children = 0, samples = 0, user = 0, kernel = 0;
  u64 other = 0;  // `self` in the event's other measure.
};

struct Column;
using LastComms = std::map<i32, StringId>;  // By tid.

// What a sort key may look at.
struct KeySource {
  const Column& column;
  const Profile& profile;
  const Label& label;
  FrameId frame;
  const LastComms& last_comms;
};

// The parts of a frame by which a key tells rows apart.
enum class FramePart : u8 { module, function, file, line, address, directory, size };
using FrameParts = FlagSet<FramePart>;

// A column of a report: a sort key, or a figure. To add one, add a line to the table in
// columns.cpp.
struct Column {
  std::string_view name, header;
  // For a key:
  std::string (*text)(const KeySource&) = nullptr;
  Details details = {};         // What the profile must keep for it.
  FrameParts frame_parts = {};  // None for a key of the label.
  // For a figure:
  u64 RowValues::*value = nullptr;
  bool is_share = false;

  // For a key that is one of a sample's own texts:
  u8 sample_key = 0;
  bool is_trace_field = false;
  const std::vector<std::string>* events = nullptr;  // If set, only these have it.

  bool is_key() const { return text != nullptr; }
};

// Those that any of the columns tells rows apart by.
FrameParts frame_parts_of(const std::vector<const Column*>& columns);

// Takes a name or, as perf does, its start. Null if there is no such column.
const Column* find_column(std::string_view name);
std::string column_names();
// The column that has this meaning in a profile whose weights are latency.
const Column* for_latency(const Column* column);
// The same column, with files named by their whole paths.
Column with_directories(Column column);
// The key trace, with the fields as they were recorded.
Column raw_trace_column();
// The start of the name of a key that is a pprof label, and the column that it is made from.
constexpr std::string_view kLabelKeyPrefix = "label.";
Column label_column(std::string_view name);
// The key symbol_daddr, with a row for each offset in a variable.
Column data_symbol_with_offsets();
// The text of a key as data: with no padding, and nothing but the name or the number.
struct PlainCell {
  std::string text;
  bool is_number = false, is_missing = false;
};
PlainCell plain_cell(const Column& key, const KeySource& source);

// The frame's source file, with its directory if that is among the parts.
std::string_view source_file_of(const Profile& profile, const ProfileFrame& frame,
                                FrameParts parts);
// "file.c:12", or the function or address where the line is not known.
std::string source_line_text(const Profile& profile, const ProfileFrame& frame, FrameParts parts);
}  // namespace pipex::pipeline
