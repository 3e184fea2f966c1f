#pragma once
#include <functional>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "formats/bytes.h"

namespace pipex::pipeline {
// Warnings for the user. Each is said once, and is made printable because it may quote a recording.
// It is safe from any thread.
class Messages {
 public:
  using Print = std::function<void(const std::string& line)>;

  static void print_to_standard_error(const std::string& line);

  // Prints to standard error unless given another way.
  explicit Messages(Print print = {});
  ~Messages() { say_gathered(); }

  void warn(const std::string& text);
  // For a kind of warning that the input can trigger any number of times. Nothing is printed until
  // `say_gathered`, which prints the first warning of each kind, with a count.
  void warn_of_many(std::string_view kind, const std::string& text);
  void say_gathered();
  void silence_warnings() { is_quiet_ = true; }
  // Buffers messages until `release`, for when something else is using the terminal.
  void hold();
  void release();
  // Stops buffering and returns the buffered messages, for a caller that displays them itself.
  std::vector<std::string> take_held();
  void say(const std::string& text) const;

 private:
  struct Kind {
    std::string name, first;
    std::set<std::size_t> hashes = {};
    u64 count = 0;
  };

  mutable std::recursive_mutex mutex_;
  Print print_;
  bool is_quiet_ = false;
  mutable std::optional<std::vector<std::string>> held_;
  std::set<std::size_t> said_;  // Hashes.
  std::vector<Kind> gathered_;
};

// "1 sample", "2 samples".
std::string counted(std::size_t count, std::string_view noun);
}  // namespace pipex::pipeline
