#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace pipex::formats {

// Regular expressions for names, in RE2's syntax, of which any may match. With none, nothing does.
// A name that was pasted whole matches itself, and a symbol's version may be left out.
class Pattern {
 public:
  // Throws std::runtime_error, quoting the expression.
  void add(const std::string& expression);

  bool empty() const { return !compiled_; }
  bool is_found_in(std::string_view text) const;
  bool matches_all_of(std::string_view text) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace pipex::formats
