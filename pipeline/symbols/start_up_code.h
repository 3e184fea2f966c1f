#pragma once

#include <string_view>

// The code that starts a program or a thread. Distributions build it without frame pointers, so a
// chain of those that ends there is as whole as it can be.
namespace pipex::pipeline {

constexpr bool is_loader(std::string_view file) {
  return file.starts_with("ld-") || file.starts_with("ld.so");
}

constexpr bool has_start_up_code(std::string_view file) {
  return is_loader(file) || file.starts_with("libc.so") || file.starts_with("libc-") ||
         file.starts_with("libpthread") || file.starts_with("libstdc++");
}

constexpr bool starts_program_or_thread(std::string_view name) {
  return name == "start_thread" || name == "execute_native_thread_routine" ||
         name.find("libc_start") != std::string_view::npos;
}

}  // namespace pipex::pipeline
