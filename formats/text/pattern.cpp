#include "formats/text/pattern.h"

#include <fmt/core.h>
#include <re2/re2.h>
#include <algorithm>
#include <optional>
#include <stdexcept>

#include "formats/text/lines.h"
#include "formats/text/short_name.h"

namespace pipex::formats {
namespace {
// Whether to treat the text as a regular expression. Function names often contain regex
// metacharacters, so a metacharacter alone is not enough.
bool reads_as_expression(std::string text) {
  RE2::GlobalReplace(&text, R"(operator(\|\||\|=|\|)($|[(<]))", "operator ");
  if (RE2::PartialMatch(text, R"(^\.+$|^\^|\$$|\\|\||\.[*+?]|\(\?)")) return true;
  return RE2::FullMatch(text, R"((\w|::|[-^*+?]|\[[^\]: ]*\]|\{[\d,]+\}|\([\w:]+\)[*+?])+)") &&
         RE2::PartialMatch(text, R"([*+?\[{])") &&
         !RE2::PartialMatch(text, R"(^\[[^\]]*\]$|operator\W)");
}

RE2::Options matching_options(bool heeds_case, bool is_literal) {
  RE2::Options options(RE2::Quiet);
  options.set_case_sensitive(heeds_case);
  options.set_literal(is_literal);
  return options;
}
}  // namespace

std::string without_template_arguments(std::string_view name) {
  std::string bare;
  int depth = 0;
  for (const char c : name) {
    const bool follows_name =
        !bare.empty() && !bare.ends_with("operator") &&
        (std::isalnum(static_cast<unsigned char>(bare.back())) != 0 || bare.back() == '_');
    if (c == '<' && (depth > 0 || follows_name)) {
      ++depth;
    } else if (depth == 0) {
      bare += c;
    } else if (c == '>') {
      --depth;
    }
  }
  return depth == 0 ? bare : std::string(name);
}

struct Pattern::Compiled {
  Compiled(const std::string& given, bool heeds_case)
      : text(trimmed(given)), literal(text, matching_options(heeds_case, true)) {
    if (reads_as_expression(text)) expression.emplace(text, matching_options(heeds_case, false));
  }

  bool is_in(std::string_view subject) const {
    // RE2 takes no text that is not UTF-8.
    return subject.find(text) != std::string_view::npos ||
           (!literal.options().case_sensitive() && RE2::PartialMatch(subject, literal)) ||
           (expression && expression->ok() && RE2::PartialMatch(subject, *expression));
  }

  std::string text;
  RE2 literal;
  std::optional<RE2> expression;
};

void Pattern::add(const std::string& text) {
  auto compiled = std::make_shared<const Compiled>(text, true);
  // It would match everything, and is most likely a variable that was not set.
  if (compiled->text.empty()) throw std::runtime_error("the pattern is empty");
  const auto is_unclosed = [&text](char open, char close) {
    return std::ranges::count(text, open) != std::ranges::count(text, close);
  };
  // PHP's names have backslashes.
  const bool may_be_name = compiled->expression ? RE2::FullMatch(compiled->text, R"([\w\\:]+)")
                                                : !is_unclosed('(', ')') && !is_unclosed('[', ']');
  if (const RE2 expression(compiled->text, RE2::Quiet); !may_be_name && !expression.ok())
    throw std::runtime_error(
        fmt::format("'{}' is not a regular expression: {}", text, expression.error()));
  compiled_.push_back(std::move(compiled));
}

Pattern Pattern::for_search(const std::string& text) {
  Pattern pattern;
  pattern.compiled_.push_back(std::make_shared<const Compiled>(text, false));
  return pattern;
}

std::vector<std::string> Pattern::texts() const {
  std::vector<std::string> all;
  all.reserve(compiled_.size());
  for (const auto& one : compiled_) all.push_back(one->text);
  return all;
}

bool Pattern::is_found_in(std::string_view name, bool may_be_clone) const {
  if (empty()) return false;
  const std::string bare = without_template_arguments(name);
  std::string_view unsuffixed = without_version(bare);
  if (may_be_clone) unsuffixed = without_clone_suffix(unsuffixed);
  return std::ranges::any_of(compiled_, [&](const auto& one) {
    return one->is_in(bare) || (unsuffixed.size() < bare.size() && one->is_in(unsuffixed)) ||
           (one->text.find('<') != std::string::npos && one->is_in(name));
  });
}

}  // namespace pipex::formats
