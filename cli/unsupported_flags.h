#pragma once

#include "cli/flags.h"

namespace pipex::cli {

// Teaches a command what to say to each flag that perf's has and it lacks.
void refuse_perfs_other_flags(std::string_view command, Flags& flags);
// Throws with what to use, if the words are one of perf's ways to use a command that pipex has not.
void refuse_perfs_other_forms(std::string_view command, const std::vector<std::string>& words);
// Whether perf has a command of this name.
bool is_command_of_perf(std::string_view name);

}  // namespace pipex::cli
