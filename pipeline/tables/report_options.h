#pragma once
#include "pipeline/profile/shrink_profile.h"
#include "pipeline/samples/selection.h"
#include "pipeline/tables/columns.h"

namespace pipex::pipeline {
struct CallGraphOptions {
  enum class Style : u8 { none, graph, fractal, flat, folded };
  enum class Value : u8 { percent, period, count };

  Style style = Style::graph;
  double least_percent = 0.5;
  u32 most_entries = 0;  // Zero for no limit.
  bool callers_first = false;
  FrameParts frame_parts = FramePart::function;
  Value value = Value::percent;
};

struct ReportOptions {
  enum class Format : u8 { text, json, csv };

  std::vector<const Column*> columns;  // As printed.
  std::vector<const Column*> order;    // What rows are sorted by, first things first.
  std::vector<std::string> notes;      // Lines for the top, on columns that are left out.
  std::string separator;               // Empty for aligned columns.
  double least_percent = 0;
  bool children = false;
  bool groups = true, forces_one_group = false;
  bool quiet = false, colour = false;
  Selection shown_symbols;  // With children, DSOs and symbols select rows rather than samples.
  CallGraphOptions call_graph;
  Format format = Format::text;
  bool is_hierarchy = false;
  bool is_relative = false;  // Shares are of the rows that are shown, and not of all samples.
  bool uses_sample_weight = false;
  // Unless it is said, only members of groups are shown with no samples.
  std::optional<bool> skips_empty = {};
  std::function<bool(u32 event)> shows_event = {};  // If it is empty, all are shown.
  std::vector<u32> widths = {};  // By column; zero or none for as wide as it needs.
};

// So that shrinking the profile keeps the Children of such a report's rows.
ShrinkOptions shrink_options_for(const ReportOptions& options);
}  // namespace pipex::pipeline
