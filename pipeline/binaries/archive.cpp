#include "pipeline/binaries/archive.h"

#include <fmt/core.h>

#include <filesystem>
#include <random>

#include "pipeline/binaries/archive_layout.h"
#include "pipeline/io/target.h"

namespace pipex::pipeline {
namespace fs = std::filesystem;

namespace {
constexpr mode_t kPublic = 0644, kPrivate = 0600;

// A copy is world-readable only if the original is, and its directories are world-searchable.
// `path` locates the original when `file` is an in-memory image.
mode_t mode_for(const formats::RandomAccess& file, const std::string& path) {
  const auto* pooled = dynamic_cast<const PooledFile*>(&file);
  std::error_code error;
  const fs::path original = fs::canonical(pooled != nullptr ? pooled->path() : path, error);
  const auto allows = [&error](const fs::path& place, fs::perms wanted) {
    return (fs::status(place, error).permissions() & wanted) == wanted && !error;
  };
  if (error || !allows(original, fs::perms::others_read | fs::perms::group_read)) return kPrivate;
  for (fs::path folder = original.parent_path(); folder != folder.root_path();
       folder = folder.parent_path()) {
    if (!allows(folder, fs::perms::others_exec)) return kPrivate;
  }
  return kPublic;
}

// Another run may be making the same link, and a rename replaces it in one step.
void replace_link(const fs::path& link, const fs::path& target) {
  fs::create_directories(link.parent_path());
  const fs::path fresh = fmt::format("{}.{:08x}", link.string(), std::random_device()());
  fs::create_symlink(target, fresh);
  fs::rename(fresh, link);
}
}  // namespace

Archive::Archive(const Parts& parts, std::string directory)
    : parts_(parts), directory_(std::move(directory)) {
  std::error_code error;
  fs::create_directories(directory_, error);
  if (error) throw std::system_error(error, "cannot make the archive " + directory_);
}

std::string Archive::make_entry(const Dso& dso, const formats::BuildId& id) const {
  // The path comes from the recording, and must not lead out of the archive.
  const fs::path inside = fs::path('/' + dso.path).lexically_normal().relative_path() / id.hex();
  const fs::path link = fs::path(directory_) / build_id_path(id);
  const bool is_linked = fs::is_directory(link);
  // A file of another name may be another file, though it has the same ID.
  std::error_code ignored;
  if (is_linked &&
      (!id.matches(parts_.finder.build_id_of(dso)) ||
       fs::read_symlink(link, ignored).parent_path().filename() == inside.parent_path().filename()))
    return link;
  fs::create_directories(directory_ / inside);
  if (is_linked) return directory_ / inside;
  replace_link(link, "../.." / inside);
  return link;
}

void Archive::add_without_id(const Dso& dso, formats::RandomAccess& file) {
  const fs::path link = link_to_binary(directory_, parts_.finder.recording(), dso);
  const fs::path kept = fmt::format("{}/{:08x}-{}/elf", under_root(directory_, dso.path),
                                    formats::crc32_of(file), file.size());
  // Two versions of the file have the same inode. A later run could not distinguish them, so remove
  // the link and use neither.
  if (const auto [known, is_new] = copies_by_link_.emplace(link, kept);
      !is_new && known->second != kept) {
    known->second.clear();
    fs::remove(link);
    throw formats::UnusableFile("it has no build ID, and was overwritten between two runs");
  }
  fs::create_directories(kept.parent_path());
  copy(file, kept, mode_for(file, dso.path));
  replace_link(link,
               kept.lexically_normal().lexically_relative(link.parent_path().lexically_normal()));
}

void Archive::copy(formats::RandomAccess& file, const std::string& path, mode_t mode) {
  if (fs::exists(path)) return;
  Target target(path, parts_.budget, nullptr, mode);
  for (u64 at = 0; at < file.size(); at += Output::kBufferSize)
    target.output().write(file.read(at, std::min<u64>(Output::kBufferSize, file.size() - at)));
  target.commit();
}

// For files with addresses of this boot or this run, which are not for all to read.
bool Archive::copy_anew(const std::string& source, const std::string& path) {
  const UniqueFd file = open_regular_file(source);
  if (!file) return false;
  Target target(path, parts_.budget, nullptr, kPrivate);
  for_each_piece(file.get(), [&target](std::string_view piece) { target.output().write(piece); });
  target.commit();
  return true;
}

bool Archive::copy_generated_code(const JitFiles& files, JitProcess& writer,
                                  const std::string& dump_path) {
  const std::string source =
      (dump_path.empty() ? files.perf_map_of(writer) : files.jitdump_of(writer, dump_path)).path;
  const std::string path = dump_path.empty() ? files.archived_perf_map(directory_, writer.pid)
                                             : files.archived_jitdump(directory_, dump_path);
  if (files.were_of_later_process(writer)) fs::remove(path);
  if (source.empty()) return false;
  fs::create_directories(directory_of(path));
  return copy_anew(source, path);
}

void Archive::add_generated_code(const JitFiles& files, const std::shared_ptr<JitProcess>& writer,
                                 const std::string& dump_path) {
  // A missing file may appear later, so `finish` retries it. This limits how many are remembered.
  constexpr std::size_t kMostAwaited = 16384;
  if (generated_.contains({writer->pid, dump_path})) return;
  files.note_user(*writer);
  if (copy_generated_code(files, *writer, dump_path) || generated_.size() < kMostAwaited)
    generated_[{writer->pid, dump_path}] = writer;
}

void Archive::finish(const JitFiles& files) {
  for (const auto& [key, writer] : generated_) copy_generated_code(files, *writer, key.second);
}

void Archive::add(Dso& dso) {
  const bool has_files = dso.kind == DsoKind::file || dso.kind == DsoKind::vdso ||
                         dso.kind == DsoKind::kernel || dso.kind == DsoKind::module;
  if (!has_files || dso.was_archived || dso.path.ends_with(".dump")) return;
  dso.was_archived = true;
  BinaryFinder& finder = parts_.finder;
  try {
    const formats::BuildId id = finder.build_id(dso);
    const FoundBinary found = dso.kind == DsoKind::kernel ? FoundBinary() : finder.open(dso);
    if (dso.kind == DsoKind::kernel && !id.empty()) {
      if (copy_anew(finder.kallsyms_path(dso), make_entry(dso, id) + "/kallsyms")) return;
      throw formats::UnusableFile("no kallsyms");
    }
    // Recordings with stack dumps map data files too, which are no loss.
    if (found.miss == Miss::not_an_elf_file) return;
    if (found.file && id.empty() && dso.kind == DsoKind::file && dso.member.size == 0)
      return add_without_id(dso, *found.file);
    if (!found.file || id.empty())
      throw formats::UnusableFile(found.problem.empty() ? "it has no build ID" : found.problem);
    const std::string entry = make_entry(dso, id);
    copy(*found.file, entry + (dso.kind == DsoKind::vdso ? "/vdso" : "/elf"),
         dso.kind == DsoKind::vdso ? kPublic : mode_for(*found.file, dso.path));
    const formats::ElfFile binary(found.file);
    DebugFileFinder debug_finder(finder);
    const ElfRef debug = debug_finder.find_debug_file(dso, &binary);
    if (debug) copy(debug->source(), entry + "/debug", mode_for(debug->source(), ""));
    if (const ElfRef package = debug_finder.find_package(dso, debug ? *debug : binary))
      copy(package->source(), entry + "/dwp", mode_for(package->source(), ""));
    if (const ElfRef shared = debug ? debug_finder.find_shared_debug_file(*debug) : nullptr)
      copy(shared->source(), make_entry(dso, shared->build_id()) + "/debug",
           mode_for(shared->source(), ""));
  } catch (const formats::UnusableFile& error) {
    parts_.messages.warn_of_many(std::string("not archived: ") + error.what(),
                                 fmt::format("{} is not archived: {}", dso.path, error.what()));
  }
}
}  // namespace pipex::pipeline
