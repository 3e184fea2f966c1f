#pragma once

#include <string_view>

namespace pipex::pipeline {

// The text of a file that cmake/Embed.cmake has built in, by its path under pipeline/views/.
std::string_view embedded_file(std::string_view name);

}  // namespace pipex::pipeline
