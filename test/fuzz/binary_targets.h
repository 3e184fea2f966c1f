#pragma once

#include "test/fuzz/targets.h"

namespace pipex::test {

// Each takes an ELF file. Their items are distinct names, or whether any rule was found.
FuzzOutcome fuzz_elf(Bytes input);
FuzzOutcome fuzz_dwarf(Bytes input);
FuzzOutcome fuzz_call_frames(Bytes input);
// Small libraries, which gcc builds.
std::vector<std::string> binary_seeds();

}  // namespace pipex::test
