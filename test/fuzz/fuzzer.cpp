// libFuzzer's entry points for the target that PIPEX_FUZZ_TARGET numbers.
#include <fmt/core.h>

#include <fstream>

#include "test/fuzz/targets.h"

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.
// The last argument is the corpus, which gets the seeds.
extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  const auto seeds = pipex::test::kFuzzTargets[PIPEX_FUZZ_TARGET].seeds();
  for (std::size_t i = 0; i < seeds.size(); ++i)
    std::ofstream(fmt::format("{}/seed-{}", (*argv)[*argc - 1], i)) << seeds[i];
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::byte* data, std::size_t size) {
  pipex::test::kFuzzTargets[PIPEX_FUZZ_TARGET].run({data, size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
