#include "pipeline/binaries/jit_files.h"

#include <fmt/core.h>
#include <filesystem>

#include "formats/text/numbers.h"
#include "pipeline/binaries/archive_layout.h"
#include "pipeline/io/files.h"
#include "pipeline/io/this_machine.h"

namespace pipex::pipeline {

std::string JitFiles::perf_map_path(i32 pid) { return fmt::format("/tmp/perf-{}.map", pid); }

std::string JitFiles::archived_perf_map(const std::string& archive, i32 pid) const {
  return archive.empty()
             ? ""
             : fmt::format("{}/perf-{}.map", folder_of_recording(archive, recording_), pid);
}

std::string JitFiles::archived_jitdump(const std::string& archive,
                                       const std::string& mapped_path) const {
  return archive.empty() ? "" : under_root(folder_of_recording(archive, recording_), mapped_path);
}

JitFiles::PidUser JitFiles::user_of_pid(const JitProcess& writer) const {
  const auto process = host_.is_this_one() ? running_process(writer.pid) : std::nullopt;
  return {process, process && !host_.is_after(process->started_at_ns, writer.start)};
}

void JitFiles::note_user(JitProcess& writer) const {
  if (writer.user) return;
  if (const PidUser now = user_of_pid(writer); now.is_writer) writer.user = now.process->user;
}

bool JitFiles::has_finished(const JitProcess& writer) const {
  if (host_.is_this_one()) return !user_of_pid(writer).is_writer;
  return !recording_.origin.is_live || recording_.origin.has_ended;
}

std::optional<i64> JitFiles::later_write(i32 pid, const std::string& jitdump, u64 time) const {
  if (!options_.symfs.empty() || !host_.is_this_one()) return std::nullopt;
  const i64 written_at = file_state(jitdump.empty() ? perf_map_path(pid) : jitdump).modified_at_ns;
  if (!host_.is_after(written_at, time) || user_of_pid({pid, time}).is_writer) return std::nullopt;
  return written_at;
}

std::string_view JitFiles::problem_with(const std::string& path, JitProcess& writer) const {
  if (host_.is_another()) return "generated code of another host; see --symfs";
  const FileState file = file_state(path);
  if (file.owner != 0 && file.owner != ::geteuid() && file.owner != writer.user &&
      file.owner != recording_.origin.owner)
    return "another user wrote its perf map or jitdump";
  const i64 written_at = file.modified_at_ns;
  const auto [running, is_writer] = user_of_pid(writer);
  const bool is_since_start = running && running->had_started_by(written_at);
  if (is_writer ? !is_since_start : writer.start != 0 && host_.is_before(written_at, writer.start))
    return "an earlier process wrote its perf map or jitdump";
  const u64 end =
      writer.end != 0 ? writer.end : recording_.process_ends.end_of(writer.pid, writer.start);
  if (!is_writer && (is_since_start || (end != 0 && host_.is_after(written_at, end))))
    return kOfLaterProcess;
  writer.last_write = std::max(writer.last_write, written_at);
  return "";
}

JitFiles::Found JitFiles::find(JitProcess& writer, std::initializer_list<std::string> trusted,
                               std::initializer_list<std::string> others) const {
  const auto is_readable = [](const std::string& path) {
    return !path.empty() && open_regular_file(path);
  };
  const auto* copy = std::ranges::find_if(trusted, is_readable);
  const bool has_copy = copy != trusted.end();
  if (has_copy && (!recording_.origin.is_live || !options_.symfs.empty())) return {*copy};
  Found found;
  for (const std::string& path : others) {
    // A copy that was archived during this recording has only the start of the file.
    if (!is_readable(path) ||
        (has_copy && !read_small_file(path).starts_with(read_small_file(*copy))))
      continue;
    found.problem = problem_with(path, writer);
    if (found.problem.empty()) return {path};
  }
  return has_copy ? Found{*copy} : found;
}

JitFiles::Found JitFiles::perf_map_of(JitProcess& writer) const {
  const i32 pid = writer.pid;
  const std::string outer = perf_map_path(pid);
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

JitFiles::Found JitFiles::jitdump_of(JitProcess& writer, const std::string& mapped_path) const {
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
    for (const std::string& name : names_in(folder)) {
      if (!name.starts_with("perf-") || !name.ends_with(".map")) continue;
      if (const auto owner = formats::parse_number<i32>(name.substr(5, name.size() - 9)))
        listed_pids_.insert(*owner);
    }
  }
  return listed_pids_.contains(pid);
}

}  // namespace pipex::pipeline
