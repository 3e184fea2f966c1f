#pragma once

#include "formats/errors.h"
#include "pipeline/binaries/debug_file_finder.h"
#include "pipeline/io/spillable.h"
#include "pipeline/symbols/dso_cache.h"
#include "pipeline/symbols/problems.h"

namespace pipex::pipeline {

// Opens a DSO's binary and debug files on demand, for the classes that read tables from them. An
// unusable file yields an empty result, and is listed in the warnings at the end of the run.
class DsoFiles {
 public:
  struct DwarfFiles {
    ElfRef debug, shared;  // Null if there is no debug data, and if dwz moved none of it.
  };

  DsoFiles(const Storage& storage, BinaryFinder& finder, DsoCache& cache)
      : storage_(storage), finder_(finder), debug_finder_(finder), cache_(cache) {}

  const FoundBinary& open(Dso& dso) { return finder_.open(dso); }
  // Empty unless it is a user-space binary that was found.
  std::vector<formats::ElfSegment> segments_of(Dso& dso);

  // Runs `action` on the DSO's contents. If a file cannot be used, it notes why in `noted` and
  // returns an empty result.
  template <class Action>
  std::invoke_result_t<Action, DsoContents&> read(Dso& dso, Problems& noted, Action action) {
    // Loading may evict, even this DSO, so its contents are held here.
    std::shared_ptr<DsoContents> contents;
    try {
      contents = contents_of(dso);
      auto result = action(*contents);
      dso.contents = contents;
      cache_.touch(dso);
      return result;
    } catch (const formats::UnusableFile& error) {
      noted.note(dso.path, error.what());
      return {};
    } catch (const NoRoomOnDisk& error) {
      refuse_tables(dso, *contents, error);
    }
  }

  // These throw UnusableFile.
  std::shared_ptr<DsoContents> contents_of(Dso& dso);
  const ElfRef& debug_file_of(Dso& dso, DsoContents& contents);
  ElfRef symbol_file_of(Dso& dso, DsoContents& contents);
  DwarfFiles dwarf_files_of(Dso& dso, DsoContents& contents);
  // Null unless the binary is of Go.
  static formats::GoFunctions* go_functions_of(DsoContents& contents);
  // The address by which the DSO's tables know this offset.
  std::optional<u64> address_of(Dso& dso, DsoContents& contents, u64 offset);

  const Storage& storage() const { return storage_; }
  const SymbolOptions& options() const { return finder_.options(); }
  BinaryFinder& finder() { return finder_; }
  DebugFileFinder& debug_finder() { return debug_finder_; }

  SymbolProblems problems;

 private:
  [[noreturn]] void refuse_tables(const Dso& dso, const DsoContents& contents,
                                  const NoRoomOnDisk& error) const;

  Storage storage_;
  BinaryFinder& finder_;
  DebugFileFinder debug_finder_;
  DsoCache& cache_;
};

}  // namespace pipex::pipeline
