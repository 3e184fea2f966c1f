#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace pipex::formats {

std::string without_template_arguments(std::string_view name);

// Patterns for names, of which any may match. With none, nothing does. docs/explore.md gives the
// rule, and pipeline/views/page/pattern.js is its twin for the page and the SVG.
class Pattern {
 public:
  // Throws std::runtime_error, quoting the text, if it is neither a name nor an expression.
  void add(const std::string& text);
  // For a search box, where case is ignored and a half-typed expression is taken as a name.
  static Pattern for_search(const std::string& text);

  bool empty() const { return compiled_.empty(); }
  std::vector<std::string> texts() const;
  // Without `may_be_clone`, a suffix such as ".cold" is a part of the name.
  bool is_found_in(std::string_view name, bool may_be_clone = true) const;

 private:
  struct Compiled;
  std::vector<std::shared_ptr<const Compiled>> compiled_;
};

}  // namespace pipex::formats
