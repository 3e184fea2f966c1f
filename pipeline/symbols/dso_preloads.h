#pragma once

#include "pipeline/symbols/elf_symbols.h"
#include "pipeline/symbols/preload.h"
#include "pipeline/symbols/source_tables.h"

namespace pipex::pipeline {

// What workers are reading of one DSO.
struct DsoPreloads {
  std::optional<Preload<ElfSymbols::Entries>> symbols;
  std::optional<Preload<SourceTables::Inflated>> sources;
};

}  // namespace pipex::pipeline
