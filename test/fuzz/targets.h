#pragma once
#include <array>
#include <string>
#include <vector>

#include "formats/bytes.h"

namespace pipex::test {
// What a parser made of one input.
struct FuzzOutcome {
  enum class Kind { read, damaged, refused };

  Kind kind = Kind::read;
  std::string problem;  // The error's message, unless the input was read.
  u64 items = 0;        // Samples, build IDs and features, named addresses, or lines and records.
  u64 digest = 0;       // Of all the output.

  bool operator==(const FuzzOutcome&) const = default;
};

// A parser under fuzzing. `run` may refuse its input, but must not crash, leak or throw.
struct FuzzTarget {
  FuzzOutcome (*run)(Bytes input);
  std::vector<std::string> (*seeds)();
};

// Records, headers, features, kallsyms, perf maps, ELF, DWARF, CFI and profile files, in the order
// of test/CMakeLists.txt.
extern const std::array<FuzzTarget, 9> kFuzzTargets;
}  // namespace pipex::test
