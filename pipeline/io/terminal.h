#pragma once

#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace pipex::pipeline {

// Takes over the screen on standard output, and handles keys from /dev/tty and window resizes on
// its own thread. It restores the terminal when it is destroyed, and before any signal that it
// handles can end the process.
class Terminal {
 public:
  enum class Style : unsigned char { plain, bold, inverse };
  struct Line {
    std::string text = {};  // Printable. It is cut to the width.
    Style style = Style::plain;
  };
  struct Size {
    std::size_t rows = 0, columns = 0;
  };
  // All three run on its thread. A key is one byte, or a name such as "up" or "enter".
  struct Handlers {
    std::function<std::vector<Line>(Size)> draw;
    std::function<bool(std::string_view key)> press;  // False quits.
    std::function<void()> quit;
  };

  struct Unknown : std::runtime_error {
    using std::runtime_error::runtime_error;
  };

  // Throws Unknown if the system has no terminfo entry for $TERM or for xterm.
  explicit Terminal(Handlers handlers);
  ~Terminal();

  // Runs `action` on the terminal's thread, and then redraws.
  void change(std::function<void()> action);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace pipex::pipeline
