#include "pipeline/binaries/binary_finder.h"

#include <fmt/core.h>
#include <algorithm>

#include "pipeline/binaries/archive_layout.h"
#include "pipeline/io/this_machine.h"

namespace pipex::pipeline {
using formats::BuildId;

namespace {
constexpr const char* kChanged = "changed since it was mapped";

// `cp -p` and `touch` cannot set ctime back, so it is the latest time at which the contents can
// have changed. But link and unlink update it too, as when perf hard-links a binary into its cache
// or the file is deleted. So use mtime if it is earlier and the link count is not 1.
i64 last_change_of(const FileState& state) {
  return state.links == 1 ? state.status_changed_at_ns
                          : std::min(state.status_changed_at_ns, state.modified_at_ns);
}

FoundBinary unverified(const ElfRef& elf) {
  return {.file = elf->shared_source(), .build_id = elf->build_id()};
}
FoundBinary verified(const ElfRef& elf) {
  return {.file = elf->shared_source(), .build_id = elf->build_id(), .is_verified = true};
}
FoundBinary not_found(std::string problem, Miss miss = Miss::other) {
  return {.problem = std::move(problem), .miss = miss};
}
}  // namespace

// Generation zero means unknown: tmpfs reports it to perf, but not through FS_IOC_GETVERSION.
BinaryFinder::Match BinaryFinder::compare_inodes(const Dso& dso, const PooledFile& file) {
  const formats::FileIdentity &wanted = dso.identity, &actual = file.state().identity;
  if (wanted.inode == 0 || wanted.major != actual.major || wanted.minor != actual.minor)
    return Match::unverifiable;
  const bool has_generations = wanted.generation != 0 && actual.generation != 0;
  return wanted.inode != actual.inode || (has_generations && wanted.generation != actual.generation)
             ? Match::no
             : Match::yes;
}

// perf reads build IDs by path when the recording ends. If a file was replaced during the
// recording, the maps of the old version get the new version's ID.
bool BinaryFinder::replaced_during_recording(const Dso& dso, const PooledFile& file) const {
  const Bytes times = recording_.feature_body(formats::feature::kSampleTime);
  if (!dso.id_is_by_name || host_.is_another() || times.size() < 16) return false;
  const u64 last_time = formats::load<u64>(&times[8]);
  // A recording goes on after its last sample, for as long as its file is being written.
  const auto is_while_mapped = [&, &origin = recording_.origin](i64 time) {
    const bool is_while_written =
        origin.born_at_ns != 0 && origin.born_at_ns <= time && time <= origin.modified_at_ns;
    return host_.is_after(time, dso.mapped.record_time) &&
           (is_while_written || host_.is_before(time, last_time));
  };
  const FileState& state = file.state();
  if (dso.identity.inode == state.identity.inode &&
      (is_while_mapped(state.modified_at_ns) || is_while_mapped(last_change_of(state))))
    return true;
  if (compare_inodes(dso, file) != Match::no) return false;
  // Also compare with the recording file's mtime. That works after a reboot, but not once the
  // recording has been copied.
  const u64 duration = last_time - formats::load<u64>(times.data());
  const i64 age = recording_.origin.modified_at_ns - state.born_at_ns;
  return is_while_mapped(state.born_at_ns) ||
         (age >= 0 && static_cast<u64>(age) <= duration + kSecond);
}

BinaryFinder::Match BinaryFinder::compare(const Dso& dso, Candidate& candidate,
                                          const std::string& root) const {
  const auto refuse = [&candidate](const char* problem) {
    candidate.problem = problem;
    return Match::no;
  };
  if (!candidate.elf) return Match::no;
  if (!dso.build_id.empty()) {
    if (candidate.elf->build_id().matches(dso.build_id)) return Match::yes;
    candidate.miss = Miss::another_build;
    return refuse("the file at its path has a different build ID");
  }
  if (!root.empty()) return Match::unverifiable;
  if (host_.is_another()) return refuse("recorded on another host with no build ID; see --symfs");
  const Match match = compare_inodes(dso, *candidate.file);
  return match == Match::no ? refuse("replaced since it was mapped, or in a container") : match;
}

// A link in perf's cache under another build ID proves that the file was overwritten.
i64 BinaryFinder::change_time_of(const Dso& dso, const Candidate& candidate) const {
  const FileState& state = candidate.file->state();
  const i64 last_change = last_change_of(state);
  return dso.build_id.empty() && state.status_changed_at_ns > last_change &&
                 store_.has_link_of_another_build(dso, candidate)
             ? state.status_changed_at_ns
             : last_change;
}

// Copying over a file keeps its inode, so only its times tell.
bool BinaryFinder::has_changed_since_mapped(const Dso& dso, i64 changed_at) const {
  // `perf inject --jit` makes its files afterwards, and a time ahead of the clock says nothing.
  if (!dso.build_id.empty() || !root_of(dso).empty() || dso.is_jitted_file() ||
      changed_at > time_on(CLOCK_REALTIME))
    return false;
  const i64 recorded_at = recording_.origin.modified_at_ns;
  return (recorded_at > 0 && changed_at > recorded_at) ||
         host_.is_after(changed_at, dso.mapped.record_time);
}

MapTime BinaryFinder::time_of(const formats::MmapRecord& map, u64 record_time) {
  constexpr std::size_t kMostPaths = 2048;
  if (map.identity.inode == 0 || !host_.is_this_one()) return {record_time};
  if (histories_.size() == kMostPaths) histories_.clear();
  History& history = histories_[std::hash<std::string_view>()(map.path)];
  auto& versions = history.versions;
  if (history.checked_at == 0 ||
      (record_time != 0 && !host_.is_after(history.checked_at, record_time))) {
    history.checked_at = time_on(CLOCK_REALTIME);
    const FileState state = file_state(std::string(map.path));
    if (const i64 change = last_change_of(state); change != 0) {
      if (change != versions[0].changed_at) std::shift_right(versions.begin(), versions.end(), 1);
      versions[0] = {change, history.checked_at, state.identity.inode};
    }
  }
  bool was_overwritten = false;
  for (const Version& version : versions) {
    if (version.changed_at == 0 || !host_.is_after(version.changed_at, record_time)) {
      // Between two checks, the file may have been overwritten more than once.
      const bool is_sure = !was_overwritten || !host_.is_before(version.seen_at, record_time);
      return {record_time, is_sure ? version.changed_at : 0};
    }
    was_overwritten = version.inode == map.identity.inode;
  }
  return {record_time};
}

std::string BinaryFinder::root_of(const Dso& dso) const {
  return dso.machine == -1 ? options_.symfs
                           : fmt::format("{}/{}", options_.guest_mount, dso.machine);
}

std::optional<FoundBinary> BinaryFinder::find_through_process(const Dso& dso) {
  if (dso.kind != DsoKind::file || dso.machine != -1 || dso.pid <= 0 || !options_.symfs.empty())
    return std::nullopt;
  const std::string process = fmt::format("/proc/{}", dso.pid);
  if (::access(process.c_str(), F_OK) != 0) return std::nullopt;
  const std::string in_root = under_root(process + "/root", dso.path);
  for (const auto& path :
       {fmt::format("{}/map_files/{:x}-{:x}", process, dso.latest_start, dso.latest_end), in_root,
        process + "/exe"}) {
    Candidate candidate = opener_.open_path(path, dso.member);
    const Match match = compare(dso, candidate, "");
    // On overlay and btrfs file systems a map names another device than stat does.
    const bool has_inode = match == Match::unverifiable &&
                           candidate.file->state().identity.inode == dso.identity.inode;
    if (match != Match::yes && !has_inode) continue;
    // Renaming a file sets its status time, as `cp -p` over it does.
    const FileState& state = candidate.file->state();
    const bool was_moved = file_state(in_root).identity.inode != state.identity.inode;
    if (has_changed_since_mapped(dso,
                                 was_moved ? state.modified_at_ns : change_time_of(dso, candidate)))
      continue;
    FoundBinary binary = verified(candidate.elf);
    if (is_in_other_mount_namespace(dso.pid)) binary.container_root = process + "/root";
    candidate.file->add_path(dso.path);
    return binary;
  }
  return std::nullopt;
}

FoundBinary BinaryFinder::find_at_path(const Dso& dso) {
  if (dso.machine != -1 && options_.guest_mount.empty())
    return not_found("in a guest; see --guestmount");
  const std::string root = root_of(dso);
  Candidate candidate =
      opener_.open_path(dso.path.starts_with('/') ? under_root(root, dso.path) : "", dso.member);
  if (!candidate.file && !options_.symfs.empty())
    candidate = opener_.open_path(fmt::format("{}/{}", root, base_name_of(dso.path)), dso.member);
  const Match match = compare(dso, candidate, root);
  if (match == Match::no) return not_found(candidate.problem, candidate.miss);
  if (dso.was_deleted && dso.build_id.empty()) return not_found("deleted");
  if (match == Match::yes && root.empty() && replaced_during_recording(dso, *candidate.file))
    return not_found("replaced during the recording", Miss::replaced_while_recording);
  if (match == Match::unverifiable && root.empty() &&
      (dso.in_other_mount_namespace ||
       (dso.pid > 0 && recording_.origin.is_live && is_in_other_mount_namespace(dso.pid)))) {
    return not_found("in another mount namespace");
  }
  const i64 changed_at = change_time_of(dso, candidate);
  if (has_changed_since_mapped(dso, changed_at)) return not_found(kChanged);
  FoundBinary binary = match == Match::yes ? verified(candidate.elf) : unverified(candidate.elf);
  if (dso.mapped.record_time == 0 && recording_.origin.first_time == 0)
    binary.unchecked_change = changed_at;
  return binary;
}

FoundBinary BinaryFinder::find_vdso(const Dso& dso) const {
  Buffer image = running_vdso();
  // A 32-bit process has another vdso than ours.
  if (image.empty() || dso.machine != -1 ||
      (dso.build_id.empty() &&
       (recorded_release() != running_kernel_release() || dso.start >> 32 == 0))) {
    return not_found("recorded on another kernel");
  }
  const auto elf =
      std::make_shared<formats::ElfFile>(std::make_shared<formats::MemoryImage>(std::move(image)));
  return dso.build_id.empty() || elf->build_id().matches(dso.build_id)
             ? verified(elf)
             : not_found("recorded on another kernel");
}

FoundBinary BinaryFinder::find_vmlinux(const Dso& dso) {
  if (!options_.vmlinux.empty() && dso.machine == -1) {
    const Candidate given = opener_.open_path(options_.vmlinux);
    if (given.elf && (dso.build_id.empty() || given.elf->build_id().matches(dso.build_id)))
      return dso.build_id.empty() ? unverified(given.elf) : verified(given.elf);
    messages_.warn(
        fmt::format("--vmlinux {} is not used: {}", options_.vmlinux,
                    given.elf ? "its build ID differs from the recorded kernel's" : given.problem));
  }
  const std::string release = recorded_release();
  const BuildId id = build_id_of(dso);
  const std::string root = root_of(dso);
  for (const auto& path :
       {store_.cached(id, "elf"), std::string("vmlinux"),
        under_root(root, "/boot/vmlinux-" + release),
        under_root(root, "/usr/lib/debug/boot/vmlinux-" + release),
        under_root(root, "/lib/modules/" + release + "/build/vmlinux"),
        under_root(root, "/usr/lib/debug/lib/modules/" + release + "/vmlinux")}) {
    if (const ElfRef elf = opener_.open_with_id(path, id);
        elf && elf->section(".symtab") != nullptr)
      return verified(elf);
  }
  return not_found("no vmlinux");
}

FoundBinary BinaryFinder::find_local_binary(const Dso& dso) {
  FoundBinary binary = dso.kind == DsoKind::vdso ? find_vdso(dso) : find_at_path(dso);
  if (binary.is_verified || binary.miss == Miss::replaced_while_recording) return binary;
  return find_through_process(dso).value_or(binary);
}

FoundBinary BinaryFinder::find_binary(const Dso& dso) {
  if (dso.kind == DsoKind::kernel) return find_vmlinux(dso);
  if (dso.kind != DsoKind::file && dso.kind != DsoKind::module && dso.kind != DsoKind::vdso)
    return not_found("");
  FoundBinary binary = find_local_binary(dso);
  if (binary.file || binary.miss == Miss::replaced_while_recording) return binary;
  if (dso.build_id.empty() && dso.kind == DsoKind::file && !options_.build_id_directory.empty()) {
    const ElfRef copy =
        opener_.open_path(link_to_binary(options_.build_id_directory, recording_, dso)).elf;
    return copy ? verified(copy) : binary;
  }
  if (const ElfRef own = store_.find_own_copy(dso, "elf")) return verified(own);
  // Some versions of perf gave one module's ID to others.
  if (dso.shares_build_id && (dso.kind == DsoKind::module || binary.miss == Miss::another_build))
    return not_found("the recording gives its build ID to another file too", Miss::another_build);
  const ElfRef by_id =
      store_.find_by_id(dso.build_id, dso.kind == DsoKind::vdso ? "vdso" : "elf", dso.path);
  return by_id ? verified(by_id) : binary;
}

const FoundBinary& BinaryFinder::open(Dso& dso) {
  if (dso.found && dso.found->unchecked_change != 0 &&
      has_changed_since_mapped(dso, std::exchange(dso.found->unchecked_change, 0)))
    dso.found.reset();
  if (!dso.found) dso.found = find_binary(dso);
  return *dso.found;
}

std::optional<formats::ZipMember> BinaryFinder::zip_member_at(const Dso& dso, u64 offset) {
  // A member starts past its header, and other files are not worth opening early.
  const bool may_be_zip =
      std::ranges::any_of(std::array{".apk", ".zip", ".jar", ".aab", ".whl", ".par"},
                          [&dso](const char* ending) { return dso.path.ends_with(ending); });
  const auto file = may_be_zip && offset != 0 && dso.kind == DsoKind::file
                        ? opener_.files().open(under_root(root_of(dso), dso.path))
                        : nullptr;
  return file ? formats::stored_zip_member_at(file, offset) : std::nullopt;
}

void BinaryFinder::open_early(Dso& dso) {
  if (dso.found || dso.kind != DsoKind::file) return;
  FoundBinary binary = find_local_binary(dso);
  if (binary.file || binary.miss == Miss::replaced_while_recording) dso.found = std::move(binary);
}

bool BinaryFinder::has_id_of_later_version(Dso& dso) {
  if (dso.id_is_by_name && !host_.is_another()) open_early(dso);
  return dso.found && dso.found->miss == Miss::replaced_while_recording;
}

BuildId BinaryFinder::build_id(Dso& dso) {
  if (dso.build_id.empty() && dso.kind != DsoKind::kernel) open(dso);
  return build_id_of(dso);
}

std::string BinaryFinder::kallsyms_path(const Dso& kernel) const {
  if (kernel.machine != -1) {
    if (!options_.guest_kallsyms.empty()) return options_.guest_kallsyms;
    if (!options_.guest_mount.empty()) return root_of(kernel) + "/proc/kallsyms";
  } else {
    const std::string& copy = recording_.origin.kallsyms_copy;
    if (!options_.kallsyms.empty()) return options_.kallsyms;
    if (!copy.empty() && ::access(copy.c_str(), R_OK) == 0) return copy;
    if (is_running_kernel(kernel)) return "/proc/kallsyms";
  }
  return store_.cached(kernel.build_id, "kallsyms");
}

std::string BinaryFinder::recorded_release() const {
  const std::string release = recording_.text_feature(formats::feature::kOsRelease);
  return release.empty() ? running_kernel_release() : release;
}

bool BinaryFinder::is_running_kernel(const Dso& kernel) const {
  if (kernel.machine != -1) return false;
  return kernel.build_id.empty() ? recorded_release() == running_kernel_release()
                                 : kernel.build_id.matches(running_kernel_build_id());
}

BuildId BinaryFinder::build_id_of(const Dso& dso) const {
  // By its ID it would be found without its zip file, and the offsets of its maps would then be
  // wrong.
  if (dso.member.size != 0) return {};
  if (!dso.build_id.empty()) return dso.build_id;
  if (dso.kind == DsoKind::kernel)
    return is_running_kernel(dso) ? running_kernel_build_id() : BuildId();
  if (dso.kind == DsoKind::module && is_running_kernel(dso)) {
    const std::string name = dso.short_name();
    if (const BuildId id = running_module_build_id(name.substr(1, name.size() - 2)); !id.empty())
      return id;
  }
  return dso.found ? dso.found->build_id : BuildId();
}

}  // namespace pipex::pipeline
