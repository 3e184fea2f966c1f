#pragma once
#include <optional>
#include <string>

#include "formats/bytes.h"

namespace pipex::pipeline {
// What tells functions of one name apart. Either part may be unknown.
struct FunctionOrigin {
  std::string symbol, source_file;
};

// Names are read only when asked for, since few symbols are ever hit. Throws UnusableFile.
class SymbolTable {
 public:
  SymbolTable() = default;
  SymbolTable(const SymbolTable&) = delete;
  SymbolTable& operator=(const SymbolTable&) = delete;
  virtual ~SymbolTable() = default;

  // Where the symbol that holds `address` starts.
  virtual std::optional<u64> start_of(u64 address) const = 0;
  // Its name, for an address that has a start. Empty if it proves to have none.
  virtual std::string name_of(u64 address, bool demangle) const = 0;
  // `name` is what `name_of` gave.
  virtual FunctionOrigin origin_of(u64 /*address*/, const std::string& /*name*/) const {
    return {};
  }
  // Moves the table out of memory, and returns whether that worked.
  virtual bool spill() = 0;
};
}  // namespace pipex::pipeline
