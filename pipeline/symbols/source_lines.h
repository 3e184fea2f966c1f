#pragma once

#include "pipeline/symbols/dso_files.h"
#include "pipeline/symbols/source_tables.h"

namespace pipex::pipeline {

// Finds source lines and inlined functions, in DWARF data or in Go's own table.
class SourceLines {
 public:
  explicit SourceLines(DsoFiles& files) : files_(files) {}

  std::vector<SourcePlace> source_at(Dso& dso, u64 offset);

  // These are for use inside DsoFiles::read. The tables are null if there is no DWARF data.
  const std::shared_ptr<SourceTables>& tables_of(Dso& dso, DsoContents& contents);
  std::optional<SourceTables::Function> function_at(Dso& dso, DsoContents& contents, u64 address);

 private:
  std::shared_ptr<SourceTables> load_tables(Dso& dso, DsoContents& contents);

  DsoFiles& files_;
};

}  // namespace pipex::pipeline
