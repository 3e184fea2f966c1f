#include "pipeline/core/messages.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "formats/text/escape.h"

namespace pipex::pipeline {
namespace {
constexpr std::size_t kMostRemembered = 4096;  // Beyond them, a repeat may count again.

// A message may quote a mistyped URL, and logs are often public. After the colon, digits followed
// by a slash are a port, not a password.
std::string without_passwords(std::string text) {
  const RE2 password(R"((://[^/\s:@\[]*:)(?:\d+|\d*[^\d/\s]\S*)(@)|([?&]password=)[^&\s]+)",
                     RE2::Latin1);
  RE2::GlobalReplace(&text, password, R"(\1\3***\2)");
  return text;
}
}  // namespace

void Messages::print_to_standard_error(const std::string& line) {
  std::fputs((line + '\n').c_str(), stderr);
}

Messages::Messages(Print print) : print_(print ? std::move(print) : print_to_standard_error) {}

void Messages::warn(const std::string& text) {
  const std::lock_guard lock(mutex_);
  if (said_.size() == kMostRemembered) said_.clear();
  if (!is_quiet_ && said_.insert(std::hash<std::string>()(text)).second) say("warning: " + text);
}

void Messages::warn_of_many(std::string_view kind, const std::string& text) {
  const std::lock_guard lock(mutex_);
  auto known = std::ranges::find(gathered_, kind, &Kind::name);
  if (known == gathered_.end()) known = gathered_.insert(known, {std::string(kind), text});
  if (known->hashes.size() == kMostRemembered) known->hashes.clear();
  if (known->hashes.insert(std::hash<std::string>()(text)).second) ++known->count;
}

void Messages::say_gathered() {
  const std::lock_guard lock(mutex_);
  for (const Kind& kind : gathered_)
    warn(kind.count == 1 ? kind.first
                         : fmt::format("{} (and {} more like it)", kind.first, kind.count - 1));
  gathered_.clear();
}

void Messages::say(const std::string& text) const {
  const std::lock_guard lock(mutex_);
  std::string safe = without_passwords(text);
  if (!held_) return print_("pipex: " + formats::printable(safe));
  if (held_->size() < kMostRemembered) held_->push_back(std::move(safe));
}

void Messages::hold() {
  const std::lock_guard lock(mutex_);
  held_.emplace();
}

void Messages::release() {
  const std::lock_guard lock(mutex_);
  for (const std::string& text : take_held()) say(text);
}

std::vector<std::string> Messages::take_held() {
  const std::lock_guard lock(mutex_);
  return std::exchange(held_, std::nullopt).value_or(std::vector<std::string>());
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}
}  // namespace pipex::pipeline
