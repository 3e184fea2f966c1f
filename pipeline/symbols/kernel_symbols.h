#pragma once

#include "pipeline/symbols/table_preloader.h"

namespace pipex::pipeline {

// Chooses between a vmlinux and kallsyms for kernels and modules, and undoes their relocation.
class KernelSymbols {
 public:
  KernelSymbols(DsoFiles& files, TablePreloader& preloader)
      : files_(files), preloader_(preloader) {}

  // Null if there are no symbols.
  std::shared_ptr<SymbolTable> of_kernel(Dso& dso, DsoContents& contents);
  // Null if kallsyms does not serve the module. `contents` is then set up for the module's own
  // file.
  std::shared_ptr<SymbolTable> of_module(Dso& dso, DsoContents& contents, Dso* kernel);

 private:
  std::shared_ptr<Kallsyms> kallsyms_of(Dso& kernel);

  DsoFiles& files_;
  TablePreloader& preloader_;
  std::map<std::string, OnDemand<Kallsyms>> kallsyms_;  // By path.
};

}  // namespace pipex::pipeline
