#pragma once
#include <array>
#include <boost/unordered/unordered_flat_map.hpp>

#include "pipeline/binaries/build_id_store.h"
#include "pipeline/binaries/recorded_host.h"

namespace pipex::pipeline {

// Finds the binary of a DSO and makes sure that it is the one that ran: a wrong name is
// worse than none.
class BinaryFinder {
 public:
  BinaryFinder(const SymbolOptions& options, const Recording& recording, MemoryBudget& budget,
               Messages& messages)
      : options_(options), recording_(recording), messages_(messages), opener_(budget) {}

  // Finds the DSO's file once, and reads its headers and no more.
  const FoundBinary& open(Dso& dso);
  // The same for a file that may never be hit, and so is not worth a download.
  void open_early(Dso& dso);
  // Whether the recorded build ID belongs to a newer file that replaced the mapped one during the
  // recording. May open the DSO.
  bool has_id_of_later_version(Dso& dso);
  // Empty unless it is surely the ID of what ran. It may open the DSO.
  formats::BuildId build_id(Dso& dso);
  // The path of the kallsyms text that serves a kernel, or empty.
  std::string kallsyms_path(const Dso& kernel) const;

  FoundBinary find_binary(const Dso& dso);
  // Looks only at the path and at the running process, not in caches or on servers.
  FoundBinary find_local_binary(const Dso& dso);
  // For a map of a library that is stored in a zip file.
  std::optional<formats::ZipMember> zip_member_at(const Dso& dso, u64 offset);
  const SymbolOptions& options() const { return options_; }
  ElfOpener& opener() { return opener_; }
  BuildIdStore& store() { return store_; }
  const BuildIdStore& store() const { return store_; }

  // The DSO's recorded build ID. If there is none, the ID of the file found for it, or of the
  // running kernel or module if that is the recorded one.
  formats::BuildId build_id_of(const Dso& dso) const;
  // Whether the running kernel is the one that was recorded, as far as the recording says.
  bool is_running_kernel(const Dso& kernel) const;
  const Recording& recording() const { return recording_; }
  const RecordedHost& host() const { return host_; }
  // A file that is overwritten in place keeps its inode, so the maps of its old and new contents
  // look alike. This tells them apart by when the file changed.
  MapTime time_of(const formats::MmapRecord& map, u64 record_time);
  // The directory under which the paths of the DSO's machine are.
  std::string root_of(const Dso& dso) const;

 private:
  enum class Match { no, unverifiable, yes };
  using Candidate = ElfOpener::Opened;
  struct Version {
    i64 changed_at = 0, seen_at = 0;  // When it came to the path, and when it was last seen there.
    u64 inode = 0;
  };
  struct History {
    i64 checked_at = 0;
    std::array<Version, 3> versions{};  // The latest first.
  };

  static Match compare_inodes(const Dso& dso, const PooledFile& file);
  Match compare(const Dso& dso, Candidate& candidate, const std::string& root) const;
  i64 change_time_of(const Dso& dso, const Candidate& candidate) const;
  bool has_changed_since_mapped(const Dso& dso, i64 changed_at) const;
  bool replaced_during_recording(const Dso& dso, const PooledFile& file) const;
  // The recorded kernel release, or the running kernel's if the recording has none.
  std::string recorded_release() const;
  std::optional<FoundBinary> find_through_process(const Dso& dso);
  FoundBinary find_at_path(const Dso& dso);
  FoundBinary find_vdso(const Dso& dso) const;
  FoundBinary find_vmlinux(const Dso& dso);

  const SymbolOptions& options_;
  const Recording& recording_;
  Messages& messages_;
  RecordedHost host_{recording_};
  boost::unordered_flat_map<std::size_t, History> histories_;  // By the hash of the path.
  ElfOpener opener_;
  BuildIdStore store_{options_, opener_, messages_};
};
}  // namespace pipex::pipeline
