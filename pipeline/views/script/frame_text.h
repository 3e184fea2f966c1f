#pragma once
#include "pipeline/io/output.h"
#include "pipeline/symbols/locations.h"
#include "pipeline/views/script/script_fields.h"

namespace pipex::pipeline {
struct PathStyle {
  bool whole_sources = false;  // Not only the base name of a source file.
  bool kernel_file = false;    // The vmlinux that was read, not "[kernel.kallsyms]".
};

inline StringId shown_path_of(const Module& module, PathStyle paths) {
  return paths.kernel_file && module.kernel_image != 0 ? module.kernel_image : module.path;
}
// "parse.c:20", not yet printable. Empty if the file is not known.
std::string source_line_text(const Locations& locations, const SourceFrame& source,
                             PathStyle paths);
// " name+0x12 (/path)" for a frame, as far as `fields` ask for it.
std::string place_text(const Locations& locations, const Frame& frame, ScriptFieldSet fields,
                       PathStyle paths = {});
// " (/path)", with the offset if `fields` ask for it.
std::string dso_text_of(const Locations& locations, const Frame& frame, ScriptFieldSet fields,
                        PathStyle paths = {});

// Writes frames as `perf script` does. What follows an address is made once for each location,
// since it is nearly all of the output.
class FrameWriter {
 public:
  struct Parts {
    const Locations& locations;
    MemoryBudget& budget;
  };

  FrameWriter(const Parts& parts, Output& output, PathStyle paths = {})
      : locations_(parts.locations),
        most_bytes_(parts.budget.quota(quotas::kScriptText)),
        output_(output),
        paths_(paths),
        charge_(parts.budget, Owner::caches) {}

  // A line for each frame, and for each function inlined there.
  void write_stack(std::span<const Frame> frames, ScriptFieldSet fields) {
    write(frames, cache_for(fields, Form::stack));
  }
  // The address and the place of a sample with no callchain, with no line break.
  void write_leaf(const Frame& frame, ScriptFieldSet fields) {
    write({&frame, 1}, cache_for(fields, Form::leaf));
  }

 private:
  enum class Form : u8 { stack, leaf };
  struct Cache {
    ScriptFieldSet fields;
    Form form = Form::stack;
    std::vector<u32> starts = {};  // In `texts`, by location and by whether it is a return address.
    // For each line its length as four bytes and then its text, until a length of all ones.
    std::string texts = " ";
  };
  Cache& cache_for(ScriptFieldSet fields, Form form);
  void write(std::span<const Frame> frames, Cache& cache);
  u32 add_lines(const Frame& frame, Cache& cache);

  const Locations& locations_;
  u64 most_bytes_;
  Output& output_;
  PathStyle paths_;
  u64 generation_ = 0;
  std::vector<Cache> caches_;
  Charge charge_;
};
}  // namespace pipex::pipeline
