#pragma once
#include <string>

#include "formats/compression/gzip_writer.h"

namespace pipex::formats {
// Streams a gzipped profile.proto. Texts are indexes in the order of `add_text`, where the first
// must be empty; IDs are not zero.
class PprofWriter {
 public:
  struct ValueType {
    u64 type, unit;
  };
  struct Label {
    u64 key, text;
    i64 number;
    u64 unit = 0;
  };
  struct Line {
    u64 function, number;
  };
  struct Mapping {
    u64 id, path, build_id;
    bool has_lines;
    // The defaults span all memory, so pprof treats addresses as the ELF file's own.
    u64 start = 0, end = ~u64{0}, file_offset = 0;
  };

  explicit PprofWriter(std::function<void(Bytes)> sink) : gzip_(std::move(sink)) {}

  u64 add_text(std::string_view text);
  void add_comment(std::string_view text);
  void add_sample_type(ValueType type);
  void add_sample(std::span<const u64> locations, std::span<const u64> values,
                  std::span<const Label> labels);
  void add_mapping(const Mapping& mapping);
  // `lines` are innermost first.
  void add_location(u64 id, u64 mapping, u64 address, std::span<const Line> lines);
  void add_function(u64 id, u64 name, u64 file, u64 start_line = 0, u64 system_name = 0);
  void finish(ValueType period_type, u64 period, u64 start_ns, u64 duration_ns);

 private:
  void add_value_type(u32 field, ValueType type);
  void flush_if_full();

  GzipWriter gzip_;
  std::string pending_;
  u64 texts_ = 0;
};
}  // namespace pipex::formats
