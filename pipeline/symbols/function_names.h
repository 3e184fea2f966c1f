#pragma once

#include "pipeline/symbols/kernel_symbols.h"
#include "pipeline/symbols/source_lines.h"

namespace pipex::pipeline {

// Names the function at an offset in a DSO: by its symbol table, or else by its debug data.
class FunctionNames {
 public:
  struct SymbolPlace {
    u64 start = 0;   // In the DSO's own addresses, which tells its symbols apart.
    u64 offset = 0;  // From there.
  };

  FunctionNames(DsoFiles& files, TablePreloader& preloader, SourceLines& lines)
      : files_(files),
        lines_(lines),
        kernel_symbols_(files, preloader),
        pages_(files.storage().budget.quota(quotas::kSymbolPages)),
        charge_(files.storage().budget, Owner::caches) {}

  // `kernel` is the kernel of a module's machine, if one is mapped.
  std::optional<SymbolPlace> symbol_at(Dso& dso, u64 offset, Dso* kernel);
  // For an offset that has a symbol.
  std::string symbol_name(Dso& dso, u64 offset, Dso* kernel);
  // `name` is what `symbol_name` gave.
  FunctionOrigin origin_of(Dso& dso, u64 offset, const std::string& name);

 private:
  std::shared_ptr<SymbolTable> symbols_of(Dso& dso, DsoContents& contents, Dso* kernel);
  // If the linker folded identical functions at this address, the symbol name that matches the
  // DWARF function there. Otherwise empty.
  std::string folded_function_at(Dso& dso, DsoContents& contents, const SymbolTable& table,
                                 u64 address);

  DsoFiles& files_;
  SourceLines& lines_;
  KernelSymbols kernel_symbols_;
  formats::PageCache pages_;  // Of all symbol tables. Without it, each name would take two reads.
  Charge charge_;
};

}  // namespace pipex::pipeline
