#pragma once

#include <string_view>

namespace pipex::formats {

// Whether a name is that of a standard library's function, or of an allocator's.
bool is_runtime_function(std::string_view name);
// Nearly every stack starts with these.
bool is_start_up_function(std::string_view name);
// Whether a function, by its short name, only releases a lock or wakes a thread for its caller.
bool is_lock_function(std::string_view name);
// Whether a DSO, by its base name, is the implementation of Python, Node or Java.
bool is_managed_runtime(std::string_view name);
// As in a perf map, where a Python function has a frame of its own, but its time is in its callees.
inline bool is_python_function(std::string_view name) { return name.starts_with("py::"); }
// Whether a sample in this function says that there was nothing to do. The kernel's idle task also
// handles interrupts, which are work.
bool is_idle(std::string_view command, std::string_view function);
bool is_system_library(std::string_view path);

}  // namespace pipex::formats
