#pragma once
#include <optional>

#include "formats/bytes.h"

// Unpacks data that is held whole. Both functions throw UnusableFile.
namespace pipex::formats {
enum class Packing { zlib, xz, zstd };  // zlib stands for gzip too.

std::optional<Packing> packing_of_file(Bytes start);

// For data that must fill `target`.
void inflate_into(Packing packing, Bytes packed, MutableBytes target);
// For data of unknown size, under `limit` bytes.
Buffer inflate_all(Packing packing, Bytes packed, u64 limit);
}  // namespace pipex::formats
