#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>

#include "formats/random_access.h"

namespace pipex::formats {

// Reads an inflated profile.proto. Its parts come in any order and refer to each other, so it keeps
// where each is, and decodes it when asked. Everything here throws DecodeError.
class PprofReader {
 public:
  static constexpr u64 kLargestPart = 4 * kMiB, kMostSampleTypes = 256, kMostLines = 4096,
                       kMostLocations = 65536;

  // Texts, mappings, locations and functions are given by their indexes, which count from zero.
  using Index = u32;
  struct ValueType {
    Index type = 0, unit = 0;
  };
  struct Header {
    std::vector<ValueType> sample_types;
    ValueType period_type;
    i64 period = 0;
    u64 start_ns = 0, duration_ns = 0;
    Index default_sample_type = 0, drop_frames = 0, keep_frames = 0;
    std::vector<Index> comments;  // The first few.
  };
  struct Label {
    Index key = 0, text = 0;
    i64 number = 0;
    Index unit = 0;
  };
  struct Sample {
    std::vector<Index> locations;  // The leaf first.
    std::vector<i64> values;       // One for each sample type.
    std::vector<Label> labels;
  };
  struct Mapping {
    u64 start = 0, end = 0, file_offset = 0;
    Index path = 0, build_id = 0;
  };
  struct Line {
    Index function = 0;
    u64 number = 0;
  };
  struct Location {
    std::optional<Index> mapping;
    u64 address = 0;
    std::vector<Line> lines;  // The innermost first.
  };
  struct Function {
    Index name = 0, system_name = 0, file = 0;
    u64 start_line = 0;
  };
  struct TooManyParts : std::length_error {
    explicit TooManyParts(u64 count) : std::length_error("too many parts"), parts(count) {}
    u64 parts;
  };

  // Whether a file with this start is a profile, and no text. `start` is some KiB, or all there is.
  static bool recognises(Bytes start);

  // The file is under 4 GiB. Throws TooManyParts if it has more texts, mappings, locations and
  // functions than `most_parts`.
  PprofReader(RandomAccess& file, u64 most_parts);

  const Header& header() const { return header_; }
  void for_each_sample(const std::function<void(const Sample&)>& visit) const;
  std::string text(Index index) const;
  Mapping mapping(Index index) const;
  Location location(Index index) const;
  Function function(Index index) const;

  std::size_t text_count() const { return texts_.size(); }
  std::size_t mapping_count() const { return mappings_.size(); }
  std::size_t location_count() const { return locations_.size(); }
  std::size_t function_count() const { return functions_.size(); }

 private:
  struct Part {
    u64 id = 0;
    u32 offset = 0, size = 0;
  };
  using Parts = std::deque<Part>;

  void add_to_header(u32 field, u64 number, Bytes body, u64 offset);
  void check_tables();
  Index checked_text(u64 index, u64 offset) const;

  RandomAccess& file_;
  Header header_;
  Parts texts_, mappings_, locations_, functions_;
};

}  // namespace pipex::formats
