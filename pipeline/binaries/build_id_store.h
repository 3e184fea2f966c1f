#pragma once

#include "pipeline/binaries/downloads.h"
#include "pipeline/binaries/elf_opener.h"
#include "pipeline/binaries/symbol_options.h"
#include "pipeline/core/messages.h"

namespace pipex::pipeline {

// As in ".build-id/ab/cdef".
std::string build_id_path(const formats::BuildId& id);

// Finds files by their build ID: in perf's cache, under /usr/lib/debug and on debuginfod servers.
// A `member` is "elf", "debug", "kallsyms" or "vdso", as the cache names its files.
class BuildIdStore {
 public:
  BuildIdStore(const SymbolOptions& options, ElfOpener& opener, Messages& messages)
      : options_(options), opener_(opener), messages_(messages) {}

  // The path in the cache, or empty.
  std::string cached(const formats::BuildId& id, const std::string& member) const;
  // The copy that the cache has under the DSO's own path.
  ElfRef find_own_copy(const Dso& dso, const std::string& member);
  // Whether the cache has a hard link to this file under another build ID. If so, the file was
  // overwritten after perf linked it.
  bool has_link_of_another_build(const Dso& dso, const ElfOpener::Opened& opened) const;
  // `path` is for messages.
  ElfRef find_by_id(const formats::BuildId& id, const std::string& member, const std::string& path);
  // Where a source file of that build is, once a server has sent it. Otherwise empty.
  std::string fetch_source(const formats::BuildId& id, const std::string& path);

  // While `search` runs, downloads start but are not awaited. Returns whether one is under way.
  bool start_downloads(const std::function<void()>& search);
  void warn_of_servers() const;

 private:
  enum class Fetching : u8 { awaited, started, under_way };

  Downloads* downloads();

  const SymbolOptions& options_;
  ElfOpener& opener_;
  Messages& messages_;
  OnDemand<Downloads> downloads_;
  Fetching fetching_ = Fetching::awaited;
};

}  // namespace pipex::pipeline
