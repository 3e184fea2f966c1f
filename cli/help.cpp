#include "cli/help.h"

#include <fmt/core.h>
#include <sys/ioctl.h>

#include "formats/text/lines.h"
#include "formats/text/numbers.h"

namespace pipex::cli {

namespace {
// Words after `start`, with later lines indented.
std::string wrapped(std::string start, std::string_view words, std::size_t indent,
                    std::size_t width) {
  std::string text;
  std::string line = std::move(start);
  for (bool is_fresh = true; const std::string_view word : formats::split(words, " ")) {
    if (!is_fresh && line.size() + 1 + word.size() > width) {
      text += line + '\n';
      line.assign(indent, ' ');
      is_fresh = true;
    }
    line.append(is_fresh ? "" : " ").append(word);
    is_fresh = false;
  }
  return text + line + '\n';
}

// The words stand beside the term if there is room, and else under it.
std::string entry_text(const std::string& term, std::string_view words, std::size_t column,
                       std::size_t width) {
  constexpr std::size_t kLeastRoom = 36, kUnder = 8;
  if (column + kLeastRoom > width) column = kUnder;
  if (term.size() + 4 <= column)
    return wrapped(fmt::format("  {:<{}}", term, column - 2), words, column, width);
  return fmt::format("  {}\n{}", term, wrapped(std::string(column, ' '), words, column, width));
}

// A line that is too long goes on after a backslash, but never inside quotes.
std::string examples_text(std::string_view examples, std::size_t width) {
  std::string text = "\nExamples:\n";
  for (const std::string_view example : formats::split(examples, "\n")) {
    std::vector<std::string> words;
    for (const std::string_view word : formats::split(example, " ")) {
      if (!words.empty() && std::ranges::count(words.back(), '\'') % 2 == 1) {
        words.back().append(" ").append(word);
      } else {
        words.emplace_back(word);
      }
    }
    std::string line = " ";
    for (const std::string& word : words) {
      if (line.size() + 1 + word.size() + (&word == &words.back() ? 0 : 2) > width)
        text += std::exchange(line, "   ") + " \\\n";
      line += ' ' + word;
    }
    text += line + '\n';
  }
  return text;
}
}  // namespace

std::size_t terminal_columns(std::size_t otherwise) {
  winsize window{};
  return ::ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0 ? window.ws_col
                                                                               : otherwise;
}

std::size_t help_width() {
  constexpr std::size_t kUsual = 80, kLeast = 40, kMost = 120;
  const auto stated = formats::parse_number<std::size_t>(pipeline::environment_value("COLUMNS"));
  return std::clamp(terminal_columns(stated.value_or(kUsual)), kLeast, kMost);
}

std::string program_help(std::size_t width) {
  constexpr std::size_t kColumn = 16;
  std::string text =
      wrapped("", "pipex: a fast streaming processor for Linux perf data", 0, width) +
      "\nUsage: pipex COMMAND [FLAGS]\n\nCommands:\n";
  for (const auto& entry : all_commands())
    text += entry_text(std::string(entry.name), entry.summary, kColumn, width);
  text += examples_text(
      "pipex record -o app.html ./app\n"
      "perf record -g -o - ./app | pipex inject -B | pipex report\n"
      "pipex diff before.data after.data --fail-above 5",
      width);
  return text + '\n' +
         wrapped("",
                 "Exit codes: 0 done, 1 a gate failed, 2 wrong usage or an I/O error, 3 damaged "
                 "input. `pipex COMMAND --help` lists a command's flags, and `pipex --version` "
                 "prints the version.",
                 0, width);
}

std::string command_help(const CommandEntry& entry, const Flags& flags, std::size_t width) {
  constexpr std::size_t kColumn = 28;
  std::string usage = fmt::format("Usage: pipex {} [OPTIONS]", entry.name);
  for (const Flag& operand : flags.operands()) usage += ' ' + operand.name;
  std::string text = wrapped("", entry.summary, 0, width) + wrapped("", usage, 4, width);
  if (!flags.operands().empty()) text += "\nPositionals:\n";
  for (const Flag& operand : flags.operands())
    text += entry_text(operand.name, operand.help, kColumn, width);
  for (const auto& [heading, members] : flags.by_group()) {
    text += fmt::format("\n{}:\n", heading);
    if (heading == "Options") text += entry_text("-h,--help", "print this help", kColumn, width);
    for (const Flag* flag : members)
      text += entry_text(
          fmt::format("{}--{}{}{}", flag->letter != 0 ? fmt::format("-{},", flag->letter) : "",
                      flag->name, flag->value_name.empty() ? "" : " ", flag->value_name),
          flag->help, kColumn, width);
  }
  return text + examples_text(entry.examples, width);
}

}  // namespace pipex::cli
