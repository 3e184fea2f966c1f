#include "formats/text/short_name.h"

#include <re2/re2.h>
#include <algorithm>
#include <array>
#include <cctype>
#include <tuple>

#include "formats/bytes.h"
#include "formats/text/runtime_names.h"

namespace pipex::formats {

namespace {
constexpr auto kNowhere = std::string_view::npos;
constexpr std::string_view kOperator = "operator", kDigits = "0123456789";

bool is_word_letter(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '$' ||
         (c & 0x80) != 0;
}

bool is_numbered(std::string_view word, std::string_view start) {
  return word.size() > start.size() && word.starts_with(start) &&
         word.find_first_not_of("0123456789_", start.size()) == kNowhere;
}

// Frames of Python, JavaScript and the like hold a path, and their brackets are no arguments.
std::size_t script_prefix_of(std::string_view name) {
  for (const std::string_view prefix :
       {"py::", "JS:", "LazyCompile:", "Function:", "Script:", "Eval:", "InterpretedFunction:",
        "RegExp:", "RegExp.", "rb:"}) {
    if (name.starts_with(prefix) && !name.substr(prefix.size()).starts_with(':') &&
        (prefix != "py::" || is_python_function(name)))
      return prefix.size();
  }
  return 0;
}

// The length of "operator<<" or the like, if one that has brackets in it starts at `at`.
std::size_t operator_at(std::string_view name, std::size_t at) {
  if (name[at] != 'o' || !name.substr(at).starts_with(kOperator) ||
      (at > 0 && is_word_letter(name[at - 1])))
    return 0;
  const std::string_view rest = name.substr(at + kOperator.size());
  for (const std::string_view sign :
       {"<=>", "<<=", ">>=", "->*", "<<", ">>", "<=", ">=", "->", "()", "[]", "<", ">"}) {
    // In "operator<<int>" the second bracket opens the arguments.
    const bool opens_arguments = sign == "<<" && rest.size() > 2 && is_word_letter(rest[2]);
    if (rest.starts_with(sign) && !opens_arguments) return kOperator.size() + sign.size();
  }
  return 0;
}

// The position after the '>' that closes the '<' at `open`, or kNowhere. Inside parentheses, '<'
// and '>' may be comparisons.
std::size_t end_of_arguments(std::string_view name, std::size_t open) {
  int depth = 0;
  int parentheses = 0;
  for (std::size_t at = open; at < name.size(); ++at) {
    if (const std::size_t size = operator_at(name, at)) {
      at += size - 1;
      continue;
    }
    const char c = name[at];
    parentheses += c == '(' ? 1 : c == ')' ? -1 : 0;
    if (parentheses > 0) continue;
    if (c == '<') ++depth;
    if (c == '>' && name[at - 1] != '-' && --depth == 0) return at + 1;
  }
  return kNowhere;
}

std::size_t end_of_square_brackets(std::string_view name, std::size_t open) {
  int depth = 0;
  for (std::size_t at = open; at < name.size(); ++at) {
    if (name[at] == '[') ++depth;
    if (name[at] == ']' && --depth == 0) return at + 1;
  }
  return kNowhere;
}

class Shortener {
 public:
  explicit Shortener(std::string_view name) : name_(name) {}

  std::string run() {
    while (at_ < name_.size()) {
      if (const std::size_t size = operator_at(name_, at_)) {
        keep(size);
        if (rest().starts_with(" <")) ++at_;
        if (rest().starts_with('<')) skip_to(end_of_arguments(name_, at_));
      } else if (starts_arguments()) {
        const std::size_t end = end_of_arguments(name_, at_);
        if (end != kNowhere && kept_.ends_with("::")) kept_.resize(kept_.size() - 2);
        skip_to(end);
      } else if (starts_tag()) {
        skip_to(end_of_square_brackets(name_, at_));
      } else if (const std::size_t length = inline_namespace_length()) {
        at_ += length;
      } else {
        keep(1);
      }
    }
    return std::move(kept_);
  }

 private:
  std::string_view rest() const { return name_.substr(at_); }
  bool follows_word() const { return !kept_.empty() && is_word_letter(kept_.back()); }
  void keep(std::size_t size) {
    kept_ += name_.substr(at_, size);
    at_ += size;
  }
  // Brackets that never close are left alone, with all after them.
  void skip_to(std::size_t end) {
    if (end == kNowhere) return keep(rest().size());
    at_ = end;
  }

  bool starts_arguments() const {
    if (name_[at_] != '<') return false;
    if (follows_word() || kept_.ends_with('}') || follows_operator()) return true;
    // After "::", '<' opens Rust's generic arguments, unless it starts a name such as these.
    constexpr std::array<std::string_view, 6> kNames{"<impl ",  "<init>",   "<clinit>",
                                                     "<lambda", "<unnamed", "<anonymous"};
    return kept_.ends_with("::") &&
           std::ranges::none_of(kNames, [this](auto start) { return rest().starts_with(start); }) &&
           !is_start_of_method_name();
  }
  bool follows_operator() const {
    const std::size_t last_letter = kept_.find_last_not_of("+-*/%^&|~!=,[]");
    const std::string_view start = std::string_view(kept_).substr(0, last_letter + 1);
    return start.ends_with(kOperator) || start.ends_with(" new") || start.ends_with(" delete");
  }
  // As "<Main>b__0" in .NET.
  bool is_start_of_method_name() const {
    const std::size_t end = end_of_arguments(name_, at_);
    return end < name_.size() && is_word_letter(name_[end]);
  }
  // An ABI tag, the hash of a Rust crate, or the type arguments of Go and .NET.
  bool starts_tag() const {
    if (name_[at_] != '[' || rest().starts_with("[]")) return false;
    return rest().starts_with("[abi:") || (follows_word() && !name_.starts_with('['));
  }
  std::size_t inline_namespace_length() const {
    if (!kept_.ends_with("::")) return 0;
    const std::string_view word = rest().substr(0, rest().find_first_of(":<( "));
    const bool is_inline = is_numbered(word, "__") || is_numbered(word, "__cxx") ||
                           is_numbered(word, "__ndk") || is_numbered(word, "_V") ||
                           is_numbered(word, "lts_") || word == "__Cr" || word == "__fs" ||
                           (is_numbered(word, "v") && kept_.ends_with("fmt::"));
    return is_inline && rest().substr(word.size()).starts_with("::") ? word.size() + 2 : 0;
  }

  std::string_view name_;
  std::size_t at_ = 0;
  std::string kept_;
};

// Where the last `separator` outside all brackets is, or nowhere.
std::size_t last_outside_brackets(std::string_view name, std::string_view separator) {
  std::size_t last = kNowhere;
  int depth = 0;
  for (std::size_t at = 0; at < name.size(); ++at) {
    const std::string_view rest = name.substr(at);
    if (const std::size_t size = operator_at(name, at)) {
      at += size - 1;
    } else if (depth == 0 && rest.starts_with("operator ")) {
      break;
    } else if (rest.starts_with("->")) {
      ++at;
    } else if (std::string_view("<([{").find(name[at]) != kNowhere) {
      ++depth;
    } else if (std::string_view(">)]}").find(name[at]) != kNowhere) {
      --depth;
    } else if (depth == 0 && rest.starts_with(separator)) {
      last = at;
    }
  }
  return last;
}

// "cold" and "0" in "parse.part.0.cold", or "func1" in Go's "main.parse.func1".
bool only_qualifies(std::string_view word) {
  constexpr std::array<std::string_view, 10> kSuffixes{
      "cold", "part",       "isra", "constprop", "lto_priv",
      "llvm", "localalias", "abi0", "plt",       "__uniq"};
  return word.find_first_not_of(kDigits) == kNowhere || is_numbered(word, "func") ||
         contains(kSuffixes, word);
}

// "parse:/app/main.py" or "*parse /app/main.js:3:1"
std::pair<std::string_view, std::string_view> parts_of_script(std::string_view name) {
  const std::size_t end = std::min(name.find_first_of(" :"), name.size());
  std::string_view own = name.substr(0, end);
  own.remove_prefix(std::min(own.find_first_not_of("~^+*'"), own.size()));
  std::string_view file = name.substr(std::min(end + 1, name.size()));
  file.remove_prefix(file.rfind('/') + 1);
  return {own.empty() ? "(anonymous)" : own, file};
}

std::pair<std::string_view, std::string_view> parts_of_dotted(std::string_view name) {
  std::size_t dot = last_outside_brackets(name, ".");
  for (std::size_t end = name.size();
       dot != kNowhere && only_qualifies(name.substr(dot + 1, end - dot - 1));) {
    end = dot;
    dot = name.substr(0, end).rfind('.');
  }
  if (dot == kNowhere || dot == 0 || name.find_first_of("/:", dot) < name.find('(', dot))
    return {name, ""};
  std::string_view scope = name.substr(0, dot);
  scope.remove_prefix(scope.find_last_of("/ ") + 1);
  return {name.substr(dot + 1), scope};
}

std::pair<std::string_view, std::string_view> parts_of(std::string_view name) {
  if (const std::size_t prefix = script_prefix_of(name))
    return parts_of_script(name.substr(prefix));
  std::size_t colons = last_outside_brackets(name, "::");
  // Keep a closure with its enclosing function, and a Rust hash with the name before it.
  constexpr std::size_t kRustHashLength = 17;
  for (std::size_t end = name.size(); colons != kNowhere;) {
    const std::string_view last = name.substr(colons + 2, end - colons - 2);
    const bool is_hash = last.size() == kRustHashLength && last[0] == 'h' &&
                         last.find_first_not_of("0123456789abcdef", 1) == kNowhere;
    if (!is_hash && !last.starts_with("{{closure") && !last.starts_with("{closure"))
      return {name.substr(colons + 2), name.substr(0, colons)};
    end = colons;
    colons = last_outside_brackets(name.substr(0, end), "::");
  }
  // "parse (app/main.py:3)", as py-spy writes it.
  if (const auto open = name.find(" ("); open != kNowhere && name.ends_with(')') && open > 0) {
    std::string_view file = name.substr(open + 2, name.size() - open - 3);
    return {name.substr(0, open), file.substr(file.rfind('/') + 1)};
  }
  return parts_of_dotted(name);
}
}  // namespace

std::string_view without_version(std::string_view name) {
  const std::size_t at = name.find('@');
  const bool has_version =
      at != kNowhere && at > 0 && kDigits.find(name.back()) != kNowhere &&
      name.find_first_not_of("@ABCDEFGHIJKLMNOPQRSTUVWXYZ_.0123456789", at) == kNowhere;
  return has_version ? name.substr(0, at) : name;
}

std::string_view without_clone_suffix(std::string_view name) {
  if (name.find('.') == kNowhere) return name;
  static const RE2 kPattern(kCloneSuffix, RE2::Latin1);
  re2::StringPiece suffix;
  if (kPattern.Match(name, 1, name.size(), RE2::UNANCHORED, &suffix, 1))
    name.remove_suffix(suffix.size());
  return name;
}

std::string short_name(std::string_view name) {
  if (script_prefix_of(name) != 0) return std::string(name);
  return Shortener(without_version(name)).run();
}

NameParts::NameParts(std::string_view name) {
  const std::string shortened = short_name(name);
  // Longer ones are not worth the time that nested brackets can take.
  constexpr std::size_t kLongestSplit = 4096;
  if (shortened.size() <= kLongestSplit) std::tie(own, scope) = parts_of(shortened);
  if (!own.empty()) return;
  own = shortened;
  scope.clear();
}

}  // namespace pipex::formats
