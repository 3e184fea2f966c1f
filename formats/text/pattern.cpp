#include "formats/text/pattern.h"
#include "formats/text/short_name.h"

#include <fmt/core.h>
#include <re2/re2.h>
#include <stdexcept>

namespace pipex::formats {

struct Pattern::Compiled {
  Compiled(const std::string& text, std::shared_ptr<const Compiled> earlier_ones)
      : expression(text, RE2::Quiet), earlier(std::move(earlier_ones)) {}

  bool matches(std::string_view text, RE2::Anchor anchor) const {
    for (const Compiled* next = this; next != nullptr; next = next->earlier.get()) {
      if (text == next->expression.pattern() ||
          next->expression.Match(text, 0, text.size(), anchor, nullptr, 0))
        return true;
    }
    return false;
  }

  RE2 expression;
  std::shared_ptr<const Compiled> earlier;
};

void Pattern::add(const std::string& expression) {
  // It would match everything, and is most likely a variable that was not set.
  if (expression.empty()) throw std::runtime_error("the pattern is empty");
  auto compiled = std::make_shared<const Compiled>(expression, compiled_);
  if (!compiled->expression.ok())
    throw std::runtime_error(fmt::format("'{}' is not a regular expression: {}", expression,
                                         compiled->expression.error()));
  compiled_ = std::move(compiled);
}

bool Pattern::is_found_in(std::string_view text) const {
  if (!compiled_) return false;
  const std::string_view bare = without_version(text);
  return compiled_->matches(text, RE2::UNANCHORED) ||
         (bare.size() < text.size() && compiled_->matches(bare, RE2::UNANCHORED));
}

bool Pattern::matches_all_of(std::string_view text) const {
  return compiled_ && compiled_->matches(text, RE2::ANCHOR_BOTH);
}

}  // namespace pipex::formats
