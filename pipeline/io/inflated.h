#pragma once

#include "formats/compression/inflate.h"
#include "formats/dwarf/section_cursor.h"
#include "pipeline/io/spillable.h"

namespace pipex::pipeline {

// Inflates a section once, to the scratch file unless it is tiny. With no room on disk it stays in
// memory if that is free, and else this throws NoRoomOnDisk. It is safe from any thread.
formats::PagedSection::Inflate inflater_to_scratch(const Storage& storage);

// A whole file, unpacked: in memory up to its memory quota, and else in an unlinked file.
// With no packing it is copied. Throws UnusableFile.
std::shared_ptr<formats::RandomAccess> inflate_file(std::optional<formats::Packing> packing,
                                                    formats::RandomAccess& source, u64 offset,
                                                    u64 size, const MemoryBudget& budget);

}  // namespace pipex::pipeline
