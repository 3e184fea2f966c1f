#pragma once
#include <functional>
#include <optional>

#include "formats/bytes.h"
#include "formats/random_access.h"

// The functions that unpack throw UnusableFile.
namespace pipex::formats {
enum class Packing { zlib, xz, zstd };  // zlib stands for gzip too.

std::optional<Packing> packing_of_file(Bytes start);

// Gives the data to `sink` piece by piece, for as long as that returns true.
void inflate_in_pieces(Packing packing, RandomAccess& source, u64 offset, u64 size,
                       const std::function<bool(Bytes)>& sink);

// Consumes the start of the input. Returns how much of the output it filled, and whether a gzip
// member or a zstd frame ended there.
using InflateStep = std::function<std::pair<std::size_t, bool>(Bytes& input, MutableBytes output)>;

// Unpacks a gzip or zstd file that arrives in pieces, and may have several members or frames.
// Throws DecodeError, and UnusableFile for a zstd frame whose window is too large.
class PackedFileReader {
 public:
  PackedFileReader(Packing packing, std::function<void(Bytes)> sink, u64 largest_window = 0);

  void feed(Bytes piece);
  // Throws unless the last member was whole.
  void finish() const;

 private:
  bool is_gzip_;
  std::function<void(Bytes)> sink_;
  InflateStep step_;
  Buffer room_;
  u64 fed_ = 0;
  bool is_between_members_ = false;
};
}  // namespace pipex::formats
