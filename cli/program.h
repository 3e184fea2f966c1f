#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pipex::cli {

// Does all that `PROGRAM WORDS...` does, and returns the exit code. If the program is named perf,
// what pipex lacks is left to the real perf.
int run_program(std::string_view program, std::vector<std::string> words);

}  // namespace pipex::cli
