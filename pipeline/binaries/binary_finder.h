#pragma once
#include "pipeline/binaries/downloads.h"
#include "pipeline/binaries/file_versions.h"
#include "pipeline/binaries/symbol_options.h"
#include "pipeline/core/messages.h"
#include "pipeline/recording/recording.h"

namespace pipex::pipeline {
using ElfRef = std::shared_ptr<const formats::ElfFile>;

// Finds the files behind a DSO and makes sure that they are the ones that ran: a wrong name is
// worse than none.
class BinaryFinder {
 public:
  BinaryFinder(const SymbolOptions& options, const Recording& recording, MemoryBudget& budget,
               Messages& messages)
      : options_(options), recording_(recording), budget_(budget), messages_(messages) {}

  // Finds the DSO's file once, and reads its headers and no more.
  const FoundBinary& open(Dso& dso);
  // The same for a file that may never be hit, and so is not worth a download.
  void open_early(Dso& dso);
  // Empty unless it is surely the ID of what ran. It may open the DSO.
  formats::BuildId build_id(Dso& dso);
  // The path of the kallsyms text that serves a kernel, or empty.
  std::string kallsyms_path(const Dso& kernel) const;

  FoundBinary find_binary(const Dso& dso);
  // Looks only at the path and at the running process, not in caches or on servers.
  FoundBinary find_local_binary(const Dso& dso);
  // These return null if there is no such file. `binary` may be null.
  ElfRef find_debug_file(const Dso& dso, const formats::ElfFile* binary);
  ElfRef find_shared_debug_file(const formats::ElfFile& user);
  ElfRef find_split_file(const Dso& dso, const std::string& name, const std::string& directory);

  // The .dwp file beside the binary or its debug file.
  ElfRef find_package(const Dso& dso, const formats::ElfFile& debug);
  // Where a source file of that build is, once a server has sent it. Otherwise empty.
  std::string fetch_source(const formats::BuildId& id, const std::string& path);
  // For a map of a library that is stored in a zip file.
  std::optional<formats::ZipMember> zip_member_at(const Dso& dso, u64 offset);
  const SymbolOptions& options() const { return options_; }
  // Starts fetching what the DSO lacks, without waiting. Returns whether a download is under way.
  // A binary that has its own symbols needs its debug file only for `wants_sources`.
  bool fetch_ahead(const Dso& dso, bool wants_sources);
  void warn_of_servers() const;

  // The recording's ID for the DSO, or else that of the file or running kernel that it surely is.
  formats::BuildId build_id_of(const Dso& dso) const;
  // Whether the running kernel is the one that was recorded, as far as the recording says.
  bool is_running_kernel(const Dso& kernel) const;
  const Recording& recording() const { return recording_; }
  const RecordedHost& host() const { return host_; }
  MapTime time_of(const formats::MmapRecord& map, u64 record_time) {
    return versions_.time_of(map, record_time);
  }
  // The path of "elf", "debug", "kallsyms" or "vdso" in the build-id cache, or empty.
  std::string cached(const formats::BuildId& id, const std::string& member) const;
  // The directory under which the paths of the DSO's machine are.
  std::string root_of(const Dso& dso) const;

 private:
  enum class Match { no, unverifiable, yes };
  struct Candidate {
    std::shared_ptr<PooledFile> file;
    ElfRef elf;
    std::string problem;
    Miss miss = Miss::other;
  };
  Candidate open_path(const std::string& path, const formats::ZipMember& member = {});
  ElfRef open_with_id(const std::string& path, const formats::BuildId& id);
  Match compare(const Dso& dso, Candidate& candidate, const std::string& root) const;
  bool has_changed_since_mapped(const Dso& dso, i64 changed_at) const;
  bool replaced_during_recording(const Dso& dso, const PooledFile& file) const;
  bool has_recorded_release() const;
  std::optional<FoundBinary> find_through_process(const Dso& dso);
  FoundBinary find_at_path(const Dso& dso);
  FoundBinary find_vdso(const Dso& dso) const;
  FoundBinary find_vmlinux(const Dso& dso);
  // The copy that the cache has under the DSO's own path.
  ElfRef find_own_copy(const Dso& dso, const std::string& member);
  // `path` is for messages.
  ElfRef find_by_id(const formats::BuildId& id, const std::string& member, const std::string& path);
  Downloads* downloads();

  const SymbolOptions& options_;
  const Recording& recording_;
  MemoryBudget& budget_;
  Messages& messages_;
  RecordedHost host_{recording_};
  FileVersions versions_{host_};
  FilePool files_;
  OnDemand<Downloads> downloads_;
  enum class Fetching : u8 { awaited, started, under_way };
  Fetching fetching_ = Fetching::awaited;  // The other two are for `fetch_ahead`.
};
}  // namespace pipex::pipeline
