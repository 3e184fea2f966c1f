#pragma once
#include <array>
#include <string>
#include <vector>

#include "formats/bytes.h"

namespace pipex::test {
// A parser under fuzzing. `run` may refuse its input, but must not crash, leak or throw.
struct FuzzTarget {
  void (*run)(Bytes input);
  std::vector<std::string> (*seeds)();
};

// Records, headers, features, kallsyms and perf maps, in the order of test/CMakeLists.txt.
extern const std::array<FuzzTarget, 5> kFuzzTargets;
}  // namespace pipex::test
