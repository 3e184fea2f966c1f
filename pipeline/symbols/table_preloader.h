#pragma once

#include "pipeline/symbols/dso_files.h"
#include "pipeline/symbols/elf_symbols.h"
#include "pipeline/symbols/kallsyms.h"
#include "pipeline/symbols/preload.h"
#include "pipeline/symbols/source_tables.h"

namespace pipex::pipeline {

// What workers are reading of one DSO.
struct DsoPreloads {
  std::optional<Preload<ElfSymbols::Entries>> symbols;
  std::optional<Preload<SourceTables::Inflated>> sources;
};

// Has workers read the tables of DSOs before they are needed, if there are workers and memory is
// plenty.
class TablePreloader {
 public:
  TablePreloader(DsoFiles& files, WorkerPool& workers) : files_(files), workers_(workers) {}

  // Starts on what naming an offset in this DSO will need. For the kernel it does no more, so it
  // may be asked before any hit.
  void preload(Dso& dso);
  // Whether naming an offset in this DSO would now wait for a worker.
  bool is_preloading(const Dso& dso) const;
  // What was read of the kallsyms text at this path, if anything.
  std::optional<Kallsyms::Listing> take_kallsyms(const std::string& path);

 private:
  bool may_preload(u64 bytes) const;
  void preload_kallsyms(const Dso& kernel);
  void preload_symbols(Dso& dso, DsoContents& contents);
  void preload_sources(Dso& dso, DsoContents& contents);

  DsoFiles& files_;
  WorkerPool& workers_;
  std::string kallsyms_path_;  // The first that was preloaded or needed.
  std::optional<Preload<Kallsyms::Listing>> kallsyms_;
  std::shared_ptr<void> preloads_under_way_ = std::make_shared<char>();
};

}  // namespace pipex::pipeline
