#include "pipeline/binaries/archive_layout.h"

#include <fmt/core.h>

#include "pipeline/core/hash.h"

namespace pipex::pipeline {

std::string folder_of_recording(const std::string& archive, const Recording& recording) {
  u64 hash = 0;
  for (const u32 number : {formats::feature::kHostname, formats::feature::kCommandLine,
                           formats::feature::kClockData}) {
    for (const std::byte byte : recording.feature_body(number)) {
      if (byte != std::byte{0}) hash = hash_step(hash, std::to_integer<u64>(byte));
    }
  }
  if (!recording.events().empty()) {
    for (const u64 id : recording.events()[0].ids) hash = hash_step(hash, id);
  }
  return fmt::format("{}/.jit/{:016x}", archive, hash);
}

std::string link_to_binary(const std::string& archive, const Recording& recording, const Dso& dso) {
  return fmt::format("{}@{}.{}", under_root(folder_of_recording(archive, recording), dso.path),
                     dso.identity.inode, dso.identity.generation);
}

}  // namespace pipex::pipeline
