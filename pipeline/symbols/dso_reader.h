#pragma once
#include "formats/dwarf/call_frames.h"
#include "pipeline/binaries/binary_finder.h"
#include "pipeline/symbols/dso_cache.h"
#include "pipeline/symbols/kallsyms.h"
#include "pipeline/symbols/preload.h"
#include "pipeline/symbols/problems.h"
#include "pipeline/symbols/source_tables.h"

namespace pipex::pipeline {
// Answers questions about an offset in a DSO, loading what it needs on demand. A file that cannot
// be used gives no answer, and a place in the closing warnings.
class DsoReader {
 public:
  struct SymbolPlace {
    u64 start = 0;   // In the DSO's own addresses, which tells its symbols apart.
    u64 offset = 0;  // From there.
  };

  DsoReader(const SymbolOptions& options, const Recording& recording, const Storage& storage,
            Messages& messages, BinaryFinder& finder, DsoCache& cache,
            WorkerPool* workers = nullptr)
      : options_(options),
        recording_(recording),
        storage_(storage),
        messages_(messages),
        finder_(finder),
        cache_(cache),
        workers_(workers) {}

  // Has workers start on the tables that naming an offset in this DSO will need, if there are
  // workers and memory is plenty. For the kernel it does no more, so it may be asked before any
  // hit.
  void preload(Dso& dso);
  // Whether naming an offset in this DSO would now wait for a worker.
  bool is_preloading(const Dso& dso) const;

  const FoundBinary& open(Dso& dso) { return finder_.open(dso); }
  formats::BuildId build_id(Dso& dso) { return finder_.build_id(dso); }
  ElfRef debug_file(Dso& dso);
  // Empty unless it is a user-space binary that was found.
  std::vector<formats::ElfSegment> segments_of(Dso& dso);

  // `kernel` is the kernel of a module's machine, if one is mapped.
  std::optional<SymbolPlace> symbol_at(Dso& dso, u64 offset, Dso* kernel);
  // For an offset that has a symbol.
  std::string symbol_name(Dso& dso, u64 offset, Dso* kernel);
  // `name` is what `symbol_name` gave.
  FunctionOrigin origin_of(Dso& dso, u64 offset, const std::string& name);
  std::vector<SourcePlace> source_at(Dso& dso, u64 offset);
  std::optional<formats::FrameRule> frame_rule_at(Dso& dso, u64 offset, unsigned register_count);
  bool is_in_plt(Dso& dso, u64 offset);
  // Whether the DSO's own file is at hand, and holds these bytes at `offset`.
  bool has_bytes_at(Dso& dso, u64 offset, Bytes expected);

  void note_unnamed_code(i32 pid, std::string_view problem);
  // Says which DSOs lacked names, and why, in one short warning.
  void warn_of_problems() const;

 private:
  struct DebugFiles {
    ElfRef debug, shared;  // Null if there is no debug data, and if dwz moved none of it.
  };

  bool may_preload(u64 bytes) const;
  void preload_kallsyms(const Dso& kernel);
  void preload_symbols(Dso& dso, DsoContents& contents);
  void preload_sources(Dso& dso, DsoContents& contents);

  std::shared_ptr<DsoContents> contents_of(Dso& dso);
  ElfRef symbol_file_of(Dso& dso, DsoContents& contents);
  DebugFiles debug_files_of(Dso& dso, DsoContents& contents);
  const ElfRef& debug_file_of(Dso& dso, DsoContents& contents);
  std::shared_ptr<SymbolTable> symbols_of(Dso& dso, DsoContents& contents, Dso* kernel);
  std::shared_ptr<SymbolTable> load_elf_symbols(Dso& dso, DsoContents& contents);
  std::shared_ptr<SymbolTable> load_kernel_symbols(Dso& dso, DsoContents& contents);
  std::shared_ptr<SymbolTable> load_module_symbols(Dso& dso, DsoContents& contents, Dso* kernel);
  std::shared_ptr<Kallsyms> kallsyms_of(Dso& kernel);
  std::shared_ptr<SourceTables> load_sources(Dso& dso, DsoContents& contents);
  const std::shared_ptr<SourceTables>& sources_of(Dso& dso, DsoContents& contents);
  formats::GoFunctions* go_functions_of(DsoContents& contents);
  // For an address that no symbol holds: from Go's own table, or from the debug data.
  std::optional<SourceTables::Function> unlisted_function_at(Dso& dso, DsoContents& contents,
                                                             u64 address);
  // Among the names of functions that were folded into one, that of the debug data. Empty
  // otherwise.
  std::string folded_function_at(Dso& dso, DsoContents& contents, const SymbolTable& table,
                                 u64 address);
  std::optional<u64> address_of(Dso& dso, DsoContents& contents, u64 offset);
  // Runs `read` on the DSO's contents, and notes an UnusableFile among `problems`.
  template <class Read>
  std::invoke_result_t<Read, DsoContents&> attempt(Dso& dso, Problems& problems, Read read);

  const SymbolOptions& options_;
  const Recording& recording_;
  Storage storage_;
  Messages& messages_;
  BinaryFinder& finder_;
  DsoCache& cache_;
  WorkerPool* workers_;
  std::map<std::string, OnDemand<Kallsyms>> kallsyms_;  // By path.
  std::map<std::string, Preload<Kallsyms::Listing>> kallsyms_preloads_;
  std::shared_ptr<void> preloads_under_way_ = std::make_shared<char>();
  Problems name_problems_, source_problems_, unwind_problems_;
  i32 last_unnamed_pid_ = 0;
};
}  // namespace pipex::pipeline
