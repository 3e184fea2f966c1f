#pragma once
#include <functional>
#include <set>
#include <string>

namespace pipex::pipeline {
// Warnings for the user. Each is said once, and is made printable because it may quote a recording.
class Messages {
 public:
  using Print = std::function<void(const std::string& line)>;

  // Prints to standard error unless given another way.
  explicit Messages(Print print = {});
  void warn(const std::string& text);
  void silence_warnings() { is_quiet_ = true; }
  void say(const std::string& text) const;

 private:
  Print print_;
  bool is_quiet_ = false;
  std::set<std::string> said_;
};

// "1 sample", "2 samples".
std::string counted(std::size_t count, std::string_view noun);
}  // namespace pipex::pipeline
