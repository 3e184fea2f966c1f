#pragma once

#include "pipeline/symbols/function_names.h"
#include "pipeline/symbols/generated_code.h"
#include "pipeline/symbols/location_table.h"

namespace pipex::pipeline {

// Makes the location of an offset in a DSO, or of an address in generated code, by copying what
// their tables say into a LocationTable. Its user holds the budget's lock, and
// publishes a new location before asking for it again.
class LocationMaker {
 public:
  struct Parts {
    const SymbolOptions& options;
    DsoFiles& files;
    TablePreloader& preloader;
    FunctionNames& names;
    SourceLines& lines;
    GeneratedCode& generated_code;
  };

  LocationMaker(const Parts& parts, LocationTable& table) : parts_(parts), table_(table) {}

  // `kernel` is as for FunctionNames::symbol_at.
  const Location& in_dso(Dso& dso, u64 offset, Dso* kernel);
  // Null if the address has no name, and is not mapped as generated code either.
  const Location* in_generated_code(JitSource& source, u64 address, u64 time, bool is_mapped);

 private:
  const Module& module_of(Dso& dso);
  const Module& module_of(const JitSource& source);
  const NamedFunction* unnamed_code_of(u64 serial, const Module& module);
  bool name_function(Dso& dso, u64 offset, Dso* kernel, Location& location);
  void add_sources(std::vector<SourcePlace> places, Location& location);

  Parts parts_;
  LocationTable& table_;
};

}  // namespace pipex::pipeline
