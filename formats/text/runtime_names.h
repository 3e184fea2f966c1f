#pragma once

#include <string_view>

namespace pipex::formats {

// Whether a name is that of a standard library's function, or of an allocator's.
bool is_runtime_function(std::string_view name);
// Nearly every stack starts with these.
bool is_start_up_function(std::string_view name);
// Those of them that call `main` or a thread's function. Distributions build them without frame
// pointers, so a frame-pointer chain that ends there is as whole as it can be.
bool starts_program_or_thread(std::string_view name);
// Both take the base name of a DSO.
bool is_loader(std::string_view file);
bool has_start_up_code(std::string_view file);
// Whether a function, by its short name, only releases a lock or wakes a thread for its caller.
bool is_lock_function(std::string_view name);
// "Python", "Node" or "Java" if a DSO, by its base name, implements that runtime. Otherwise empty.
std::string_view managed_runtime_of(std::string_view file);
// Code that a virtual machine generates for itself, such as its interpreter.
bool is_runtime_stub(std::string_view name);
// As in a perf map, where a Python function has a frame of its own, but its time is in its callees.
bool is_python_function(std::string_view name);
// Whether a sample in this function says that there was nothing to do. The kernel's idle task also
// handles interrupts, which are work.
bool is_idle(std::string_view command, std::string_view function);
// Whether a function, by its short name and its DSO, is the program's and not a system library's.
bool is_own_code(std::string_view name, std::string_view path);

}  // namespace pipex::formats
