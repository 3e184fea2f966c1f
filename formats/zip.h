#pragma once

#include <memory>
#include <optional>

#include "formats/random_access.h"

namespace pipex::formats {

struct ZipMember {
  u64 offset = 0, size = 0;
};

// The member of a zip file, such as an APK, whose bytes lie at `offset` as they are. Nothing if
// there is none, or if this is no zip file or a damaged one.
std::optional<ZipMember> stored_zip_member_at(const std::shared_ptr<RandomAccess>& file,
                                              u64 offset);

}  // namespace pipex::formats
