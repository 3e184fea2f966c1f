#pragma once

#include <string>
#include <vector>

#include "formats/bytes.h"

namespace pipex::pipeline {

// Where the kernel was when it woke a thread.
enum class WakeUp : u8 { none, in_task, in_interrupt, in_soft_interrupt };

// What ended a wait.
struct Waker {
  static constexpr std::string_view kNotWoken = "[not woken]";

  // A profile keeps it as one text, which starts with the function.
  std::string encode() const {
    std::string text = function + '\0' + comm;
    for (const std::string& name : stack) text.append(1, '\0').append(name);
    return text;
  }
  static std::string_view function_in(std::string_view text) {
    return text.substr(0, text.find('\0'));
  }
  static Waker decode(std::string_view text) {
    const auto take_part = [&text] {
      std::string part(function_in(text));
      text.remove_prefix(std::min(text.size(), part.size() + 1));
      return part;
    };
    Waker waker{take_part(), take_part()};
    while (!text.empty()) waker.stack.push_back(take_part());
    return waker;
  }

  std::string function;  // Or a name in brackets, such as "[timer]".
  std::string comm = {};
  std::vector<std::string> stack = {};  // From the root to the last frame in user space.
};

}  // namespace pipex::pipeline
