#pragma once

#include <string_view>

namespace pipex::formats {

// Whether a name is that of a standard library's function, or of an allocator's.
bool is_runtime_function(std::string_view name);

}  // namespace pipex::formats
