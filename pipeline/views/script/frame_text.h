#pragma once

#include "pipeline/io/text_sink.h"
#include "pipeline/symbols/location.h"
#include "pipeline/views/script/script_fields.h"

namespace pipex::pipeline {

struct PathStyle {
  bool whole_sources = false;  // Not only the base name of a source file.
  bool kernel_file = false;    // The vmlinux that was read, not "[kernel.kallsyms]".
};

inline const Name& shown_path_of(const Module& module, PathStyle paths) {
  return paths.kernel_file && !module.kernel_image->empty() ? *module.kernel_image : *module.path;
}

// "parse.c:20", not yet printable. Empty if the file is not known.
std::string source_line_text(const SourceFrame& source, PathStyle paths);

// Writes frames as `perf script` does, as far as `fields` ask for their parts.
struct FrameWriter {
  // A line for the frame, and one for each function that is inlined there.
  void write_lines(const Frame& frame) const;
  // The address and the place of a sample with no callchain, with no line break.
  void write_leaf(const Frame& frame) const;
  // " name+0x12 (/path)"
  void write_place(const Frame& frame) const;
  // " (/path)"
  void write_dso(const Frame& frame) const;

  TextSink& text;
  ScriptFieldSet fields;
  PathStyle paths = {};

 private:
  void write_address(char indent, const Frame& frame) const;
  void write_name(const Name& name) const;
  void write_offset(u64 offset) const;
  void write_function(const Frame& frame, const Name& name) const;
  void write_source(const Frame& frame, const SourceFrame* source) const;
};

}  // namespace pipex::pipeline
