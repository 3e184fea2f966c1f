#include "pipeline/recorder/perf_map_copier.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <csignal>

#include "formats/errors.h"
#include "formats/jitdump.h"
#include "formats/text/symbol_lists.h"
#include "pipeline/io/file_state.h"
#include "pipeline/recorder/runtime_options.h"

namespace pipex::pipeline {

PerfMapCopier::~PerfMapCopier() {
  for (const std::string& path : temporary_paths_) ::unlink(path.c_str());
}

void PerfMapCopier::note_process(i32 pid, u64 time) {
  constexpr std::size_t kMostProcesses = 128;  // Each takes two file descriptors.
  if (const auto known = copies_.find(pid); known != copies_.end() && known->second.jitdump) {
    copies_.erase(known);  // The new program would write the map anew.
  } else if (copies_.size() < kMostProcesses && runs_node(pid)) {
    copies_[pid].started_at = std::max(copies_[pid].started_at, time);
  }
}

void PerfMapCopier::copy_new_lines() {
  const u64 now = monotonic_time();
  for (auto at = copies_.begin(); at != copies_.end();) {
    bool goes_on = false;
    try {
      goes_on = copy_new_lines(at->first, at->second);
    } catch (const std::runtime_error&) {
      // A jitdump that lacks lines would give wrong names. Without it, the map still serves.
      ::unlink(at->second.path.c_str());
    }
    at = goes_on ? std::next(at) : copies_.erase(at);
  }
  last_time_ = now;
}

bool PerfMapCopier::copy_new_lines(i32 pid, Copy& copy) {
  const bool is_running = ::kill(pid, 0) == 0 || errno != ESRCH;
  if (!copy.jitdump && !start(pid, copy)) return false;
  if (!copy.jitdump) return is_running;
  const u64 old_size = copy.size;
  for_each_piece(copy.map.get(), [&copy](std::string_view piece) { copy.lines->feed(piece); });
  if (copy.size == old_size) return is_running;
  // Readers trust the file only if it was last written while the process was alive.
  const auto written_at = static_cast<u64>(file_state(copy.map.get()).modified_at_ns);
  const timespec time{static_cast<time_t>(written_at / kSecond),
                      static_cast<long>(written_at % kSecond)};
  if (::ftruncate(copy.jitdump.get(), static_cast<off_t>(copy.size)) != 0 ||
      ::futimens(copy.jitdump.get(), std::array{time, time}.data()) != 0)
    formats::throw_errno("cannot write " + copy.path);
  return is_running;
}

bool PerfMapCopier::start(i32 pid, Copy& copy) {
  constexpr u64 kLongestStart = 10 * kSecond, kLargestMap = 8 * kMiB;
  constexpr std::string_view kEnding = ".dump";
  if (!copy.map) copy.map = open_perf_map_of(pid);
  const u64 map_size = copy.map ? file_state(copy.map.get()).size : 0;
  if (map_size == 0) return last_time_ < copy.started_at + kLongestStart;
  // Copying the map of an old process would delay the recording.
  if (map_size > kLargestMap || has_jitdump(pid)) return false;
  std::string path = fmt::format("/tmp/jit-{}-XXXXXX{}", pid, kEnding);
  copy.jitdump = UniqueFd(::mkostemps(path.data(), kEnding.size(), O_CLOEXEC));
  if (!copy.jitdump) return false;
  copy.path = path;
  if (!is_recording_kept_) temporary_paths_.push_back(path);
  write_at(copy.jitdump.get(), 0, formats::JitdumpHeader::encode(pid, last_time_));
  copy.size = formats::JitdumpHeader::kSize;
  copy.lines.emplace([this, pid, &copy](std::string_view text) { add_line(pid, copy, text); });
  announce_(pid, path, std::max(last_time_, copy.started_at));  // An exec drops all maps.
  return true;
}

// The place of the code itself is left as a hole.
void PerfMapCopier::add_line(i32 pid, Copy& copy, std::string_view text) const {
  const auto line = formats::PerfMapLine::parse(text);
  // V8's own code is most of a map, and is never freed.
  if (!line || line->size > kGiB || line->name.starts_with("Builtin:") ||
      line->name.starts_with("BytecodeHandler:"))
    return;
  const Buffer start = formats::JitdumpRecord::encode_load(pid, last_time_, copy.count++, *line);
  write_at(copy.jitdump.get(), copy.size, start);
  copy.size += start.size() + line->size;
}

}  // namespace pipex::pipeline
