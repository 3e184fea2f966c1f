#pragma once
#include <string>
#include <vector>

#include "formats/bytes.h"
#include "formats/text/symbol_lists.h"

// The file in which a runtime logs the code that it generates. Decoders throw DecodeError.
namespace pipex::formats {
struct JitdumpHeader {
  static constexpr std::size_t kSize = 40;
  bool foreign = false;
  u32 size = 0;
  bool has_counter_times = false;  // CPU counter values, rather than CLOCK_MONOTONIC.
  u64 line_bias = 0;               // What the runtime adds to the addresses of lines.

  static JitdumpHeader decode(Bytes start);
  static Buffer encode(i32 pid, u64 time);
};

struct JitdumpRecord {
  static constexpr std::size_t kHeaderSize = 16;
  enum class Kind : u32 { load, move, lines, close, unwinding };
  struct Line {
    u64 address = 0;
    u32 number = 0;
    std::string file;
  };

  Kind kind = Kind::load;
  u32 size = 0;
  u64 time = 0;
  u64 address = 0, old_address = 0, code_size = 0;
  std::string name;
  std::vector<Line> lines;  // For the next load.
  // Also for the next load. Its addresses assume that it follows the code, aligned to eight bytes.
  std::string eh_frame;

  static JitdumpRecord decode_header(Bytes start, bool foreign, u64 offset);
  // `record` may stop before the code of a load.
  void decode_body(Bytes record, bool foreign, u64 offset);
  // Encodes a load record without the code bytes that end it. Its size field includes them.
  static Buffer encode_load(i32 pid, u64 time, u64 index, const PerfMapLine& function);
};
}  // namespace pipex::formats
