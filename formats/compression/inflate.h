#pragma once
#include <functional>
#include <optional>

#include "formats/bytes.h"
#include "formats/random_access.h"

// The functions that unpack throw UnusableFile.
namespace pipex::formats {
enum class Packing { zlib, xz, zstd };  // zlib stands for gzip too.

std::optional<Packing> packing_of_file(Bytes start);

// For data that must fill `target`.
void inflate_into(Packing packing, Bytes packed, MutableBytes target);
// Gives the data to `sink` piece by piece, for as long as that returns true.
void inflate_in_pieces(Packing packing, RandomAccess& source, u64 offset, u64 size,
                       const std::function<bool(Bytes)>& sink);
}  // namespace pipex::formats
