#pragma once

#include <optional>
#include <string_view>

#include "formats/bytes.h"

// The lines that `perf script` prints, without the blanks at their ends. Its -F flag can leave out
// nearly any field.
namespace pipex::formats {

// "app 7/8 [001] 12.500000: 250000 cpu-clock: REST"
struct ScriptSampleLine {
  std::string_view comm = {}, event = {};
  std::optional<i32> pid = {}, tid = {};
  std::optional<u64> period = {};
  bool has_time = false;
  std::string_view rest = {};   // A tracepoint's fields, a frame, or a record that is no sample.
  std::string_view frame = {};  // The end of the rest, if that is one.

  static std::optional<ScriptSampleLine> parse(std::string_view line);
};

// "4005d6 parse+0x16 (/usr/bin/app)"
struct ScriptFrameLine {
  u64 address = 0;
  std::string_view function = {}, path = {};  // Empty if they are not known.
  bool has_path = false, is_inlined = false;
  std::optional<u32> function_offset = {};

  static std::optional<ScriptFrameLine> parse(std::string_view line);
};

// "parse.c:20", or "libc.so.6[29d90]" if the line is not known. It follows its frame.
struct ScriptSourceLine {
  std::string_view file = {};
  u32 line = 0;
  bool is_inlined = false;

  static std::optional<ScriptSourceLine> parse(std::string_view line);
};

bool is_script_text(std::string_view start);

}  // namespace pipex::formats
