#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace pipex::pipeline {

// Takes over the screen on standard output, and hears keys from /dev/tty and changes of size, on a
// thread of its own. It puts all back when it is destroyed, and before any signal that it hears
// can end the process.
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

  explicit Terminal(Handlers handlers);
  ~Terminal();

  // Runs this on its thread, and then draws.
  void change(std::function<void()> action);

  // Takes the first key from bytes that a terminal has sent. Empty for one that has no name here.
  static std::string take_key(std::string_view& bytes);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace pipex::pipeline
