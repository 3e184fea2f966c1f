#include "pipeline/binaries/jit_files.h"

#include <fmt/core.h>
#include <filesystem>

#include "formats/text/numbers.h"
#include "pipeline/binaries/this_machine.h"
#include "pipeline/core/hash.h"
#include "pipeline/io/files.h"

namespace pipex::pipeline {
namespace {
std::string first_readable(std::initializer_list<std::string> paths) {
  for (const std::string& path : paths) {
    if (!path.empty() && open_regular_file(path)) return path;
  }
  return "";
}
}  // namespace

// These files have no IDs, and pids come again. What names the folder is kept by inject and filter.
std::string JitFiles::folder_in(const std::string& archive) const {
  u64 hash = 0;
  for (const u32 number : {formats::feature::kHostname, formats::feature::kCommandLine,
                           formats::feature::kClockData}) {
    const auto feature = recording_.features().find(number);
    if (feature == recording_.features().end()) continue;
    for (const std::byte byte : feature->second) {
      if (byte != std::byte{0}) hash = hash_step(hash, std::to_integer<u64>(byte));
    }
  }
  if (!recording_.events().empty()) {
    for (const u64 id : recording_.events()[0].ids) hash = hash_step(hash, id);
  }
  return fmt::format("{}/.jit/{:016x}", archive, hash);
}

std::string JitFiles::archived_perf_map(const std::string& archive, i32 pid) const {
  return archive.empty() ? "" : fmt::format("{}/perf-{}.map", folder_in(archive), pid);
}

std::string JitFiles::archived_jitdump(const std::string& archive,
                                       const std::string& mapped_path) const {
  return archive.empty() ? "" : under_root(folder_in(archive), mapped_path);
}

std::string JitFiles::perf_map_of(i32 pid) const {
  // In a container the runtime names the file after the pid that it sees.
  const std::string outer = fmt::format("/tmp/perf-{}.map", pid);
  const std::string found =
      first_readable({archived_perf_map(options_.build_id_directory, pid),
                      options_.symfs.empty()
                          ? fmt::format("/proc/{}/root/tmp/perf-{}.map", pid, innermost_pid(pid))
                          : options_.symfs + outer,
                      outer});
  std::error_code ignored;
  return std::filesystem::equivalent(found, outer, ignored) ? outer : found;
}

std::string JitFiles::jitdump_of(i32 pid, const std::string& mapped_path) const {
  return first_readable(
      {archived_jitdump(options_.build_id_directory, mapped_path),
       under_root(options_.symfs, mapped_path),
       options_.symfs.empty() ? under_root(fmt::format("/proc/{}/root", pid), mapped_path) : ""});
}

bool JitFiles::may_have_perf_map(i32 pid) {
  // One listing serves all processes. A live one may write its map at any time.
  const auto now = std::chrono::steady_clock::now();
  if (listed_at_ &&
      (!recording_.origin.is_live || now - *listed_at_ < std::chrono::milliseconds(500)))
    return listed_pids_.contains(pid);
  listed_at_ = now;
  for (const std::string& folder :
       {folder_in(options_.build_id_directory), options_.symfs + "/tmp", std::string("/tmp")}) {
    std::error_code error;
    for (std::filesystem::directory_iterator at(folder, error), end; at != end;
         at.increment(error)) {
      const std::string name = at->path().filename();
      if (!name.starts_with("perf-") || !name.ends_with(".map")) continue;
      if (const auto owner = formats::parse_number<i32>(name.substr(5, name.size() - 9)))
        listed_pids_.insert(*owner);
    }
  }
  return listed_pids_.contains(pid);
}

}  // namespace pipex::pipeline
