#include "pipeline/core/messages.h"

#include <fmt/core.h>

#include <cstdio>

#include "formats/text/escape.h"

namespace pipex::pipeline {
Messages::Messages(Print print) : print_(std::move(print)) {
  if (!print_) print_ = [](const std::string& line) { std::fputs((line + '\n').c_str(), stderr); };
}

void Messages::warn(const std::string& text) {
  constexpr std::size_t kMostWarnings = 100;
  if (!is_quiet_ && said_.size() < kMostWarnings && said_.insert(text).second)
    say("warning: " + text);
}

void Messages::say(const std::string& text) const { print_("pipex: " + formats::printable(text)); }

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}
}  // namespace pipex::pipeline
