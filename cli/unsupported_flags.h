#pragma once

#include "cli/flags.h"

namespace pipex::cli {

// Registers an error message for each flag that perf's command has and pipex's lacks.
void refuse_perfs_other_flags(std::string_view command, Flags& flags);
// Throws, naming an alternative, if the words are a form of perf's command that pipex lacks.
void refuse_perfs_other_forms(std::string_view command, const std::vector<std::string>& words);
// Whether perf has a command of this name.
bool is_command_of_perf(std::string_view name);

}  // namespace pipex::cli
