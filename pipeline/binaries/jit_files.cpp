#include "pipeline/binaries/jit_files.h"

#include <fmt/core.h>
#include <filesystem>

#include "formats/text/numbers.h"
#include "pipeline/binaries/archive_layout.h"
#include "pipeline/binaries/this_machine.h"
#include "pipeline/io/files.h"

namespace pipex::pipeline {

std::string JitFiles::archived_perf_map(const std::string& archive, i32 pid) const {
  return archive.empty()
             ? ""
             : fmt::format("{}/perf-{}.map", folder_of_recording(archive, recording_), pid);
}

std::string JitFiles::archived_jitdump(const std::string& archive,
                                       const std::string& mapped_path) const {
  return archive.empty() ? "" : under_root(folder_of_recording(archive, recording_), mapped_path);
}

bool JitFiles::is_running(const JitWriter& writer) const {
  const auto process = host_.is_this_one() ? running_process(writer.pid) : std::nullopt;
  return process && !host_.is_after(process->started_at_ns, writer.start);
}

void JitFiles::note_user(JitWriter& writer) const {
  if (writer.user || !is_running(writer)) return;
  if (const auto process = running_process(writer.pid)) writer.user = process->user;
}

bool JitFiles::has_finished(const JitWriter& writer) const {
  if (host_.is_this_one()) return !is_running(writer);
  return !recording_.origin.is_live || recording_.origin.has_ended;
}

std::string_view JitFiles::problem_with(const std::string& path, JitWriter& writer) const {
  // A process's start is known to a tick, and so is a file's time.
  constexpr i64 kTicks = 30'000'000;
  if (host_.is_another()) return "generated code of another host; see --symfs";
  const PooledFile::State file = PooledFile::state_at(path);
  if (file.owner != 0 && file.owner != ::geteuid() && file.owner != writer.user &&
      file.owner != recording_.origin.owner)
    return "another user wrote its perf map or jitdump";
  const i64 written_at = file.modified_at_ns;
  const auto holder = host_.is_this_one() ? running_process(writer.pid) : std::nullopt;
  const bool is_since_holder = holder && written_at > holder->started_at_ns - kTicks;
  const bool is_holder = holder && !host_.is_after(holder->started_at_ns, writer.start);
  if (is_holder ? !is_since_holder : writer.start != 0 && host_.is_before(written_at, writer.start))
    return "an earlier process wrote its perf map or jitdump";
  if (!is_holder &&
      (is_since_holder || (writer.end != 0 && host_.is_after(written_at, writer.end))))
    return kOfLaterProcess;
  // Names that are printed at once cannot wait for the exit. A process that a recording starts
  // seldom outlives it.
  const i64 recorded_at = recording_.origin.modified_at_ns;
  if (!options_.revises_names && !is_holder && writer.start != 0 && host_.is_this_one() &&
      recorded_at > 0 && written_at > recorded_at)
    return kOfLaterProcess;
  writer.last_write = std::max(writer.last_write, written_at);
  return "";
}

JitFiles::Found JitFiles::find(JitWriter& writer, std::initializer_list<std::string> trusted,
                               std::initializer_list<std::string> others) const {
  const auto is_readable = [](const std::string& path) {
    return !path.empty() && open_regular_file(path);
  };
  if (const auto* path = std::ranges::find_if(trusted, is_readable); path != trusted.end())
    return {*path};
  Found found;
  for (const std::string& path : others) {
    if (!is_readable(path)) continue;
    found.problem = problem_with(path, writer);
    if (found.problem.empty()) return {path};
  }
  return found;
}

JitFiles::Found JitFiles::perf_map_of(JitWriter& writer) const {
  const i32 pid = writer.pid;
  const std::string outer = fmt::format("/tmp/perf-{}.map", pid);
  const bool has_root = !options_.symfs.empty();
  // In a container the runtime names the file after the pid that it sees.
  Found found = find(
      writer,
      {archived_perf_map(options_.build_id_directory, pid), has_root ? options_.symfs + outer : ""},
      {has_root ? "" : fmt::format("/proc/{}/root/tmp/perf-{}.map", pid, innermost_pid(pid)),
       outer});
  std::error_code ignored;
  if (std::filesystem::equivalent(found.path, outer, ignored)) found.path = outer;
  return found;
}

JitFiles::Found JitFiles::jitdump_of(JitWriter& writer, const std::string& mapped_path) const {
  const std::string archived = archived_jitdump(options_.build_id_directory, mapped_path);
  if (!options_.symfs.empty())
    return find(writer, {archived, under_root(options_.symfs, mapped_path)}, {});
  return find(writer, {archived},
              {mapped_path, under_root(fmt::format("/proc/{}/root", writer.pid), mapped_path)});
}

bool JitFiles::may_have_perf_map(i32 pid) {
  // One listing serves all processes. A live one may write its map at any time.
  const auto now = std::chrono::steady_clock::now();
  if (listed_at_ &&
      (!recording_.origin.is_live || now - *listed_at_ < std::chrono::milliseconds(500)))
    return listed_pids_.contains(pid);
  listed_at_ = now;
  for (const std::string& folder : {folder_of_recording(options_.build_id_directory, recording_),
                                    options_.symfs + "/tmp", std::string("/tmp")}) {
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
