#pragma once
#include "formats/dwarf/call_frames.h"
#include "pipeline/binaries/binary_finder.h"
#include "pipeline/symbols/dso_cache.h"
#include "pipeline/symbols/kallsyms.h"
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
            Messages& messages, BinaryFinder& finder, DsoCache& cache)
      : options_(options),
        recording_(recording),
        storage_(storage),
        messages_(messages),
        finder_(finder),
        cache_(cache) {}

  // Opens the DSO's file, and reads its headers and no more.
  const FoundBinary& open(Dso& dso);
  // The same for a file that may never be hit, and so is not worth a download.
  void open_early(Dso& dso);
  // Empty unless it is surely the ID of what ran.
  formats::BuildId build_id(Dso& dso);
  ElfRef debug_file(Dso& dso);
  // The path of the kallsyms text that serves a kernel, or empty.
  std::string kallsyms_path(const Dso& kernel) const;

  // `kernel` is the kernel of a module's machine, if one is mapped.
  std::optional<SymbolPlace> symbol_at(Dso& dso, u64 offset, Dso* kernel);
  // For an offset that has a symbol.
  std::string symbol_name(Dso& dso, u64 offset, Dso* kernel);
  std::vector<SourcePlace> source_at(Dso& dso, u64 offset);
  std::optional<formats::FrameRule> frame_rule_at(Dso& dso, u64 offset, unsigned register_count);
  bool is_in_plt(Dso& dso, u64 offset);
  // Whether the DSO's own file is at hand, and holds these bytes at `offset`.
  bool has_bytes_at(Dso& dso, u64 offset, Bytes expected);

  void note_unnamed_code(i32 pid);
  // Says which DSOs lacked names, and why, in one short warning.
  void warn_of_problems();

 private:
  std::shared_ptr<DsoContents> contents_of(Dso& dso);
  const ElfRef& debug_file_of(Dso& dso, DsoContents& contents);
  std::shared_ptr<SymbolTable> symbols_of(Dso& dso, DsoContents& contents, Dso* kernel);
  std::shared_ptr<SymbolTable> load_elf_symbols(Dso& dso, DsoContents& contents);
  std::shared_ptr<SymbolTable> load_kernel_symbols(Dso& dso, DsoContents& contents);
  std::shared_ptr<SymbolTable> load_module_symbols(Dso& dso, DsoContents& contents, Dso* kernel);
  std::shared_ptr<Kallsyms> kallsyms_of(Dso& kernel);
  std::shared_ptr<SourceTables> load_sources(Dso& dso, DsoContents& contents);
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
  std::map<std::string, std::shared_ptr<Kallsyms>> kallsyms_;  // By path; null if unusable.
  Problems name_problems_, source_problems_, unwind_problems_;
  i32 last_unnamed_pid_ = 0;
};
}  // namespace pipex::pipeline
