#pragma once

#include "cli/command.h"

namespace pipex::cli {

// The width of the terminal on standard output, if there is one.
std::size_t terminal_columns(std::size_t otherwise);
// That, or $COLUMNS, or 80.
std::size_t help_width();

std::string program_help(std::size_t width);
std::string command_help(const CommandEntry& entry, const Flags& flags, std::size_t width);

}  // namespace pipex::cli
