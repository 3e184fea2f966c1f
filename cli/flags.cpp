#include "cli/flags.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <getopt.h>

#include <algorithm>
#include <span>
#include <stdexcept>

#include "pipeline/io/child_process.h"

namespace pipex::cli {
namespace {
using Takes = Flag::Takes;

// Sorts the words of a command line into flags with their values, and operands.
class CommandLine {
 public:
  struct Given {
    const Flag* flag;  // Null for an operand.
    std::string value;
  };

  CommandLine(const std::vector<Flag>& flags, const std::vector<Flags::Refusal>& refusals,
              std::vector<std::string> words)
      : flags_(flags), refusals_(refusals), words_(std::move(words)) {
    words_.insert(words_.begin(), "pipex");
    const std::vector<char*> arguments = pipeline::pointers_to(words_);
    // With "-" operands come in their place, and with ":" getopt_long prints nothing.
    std::string letters = "-:h";
    std::vector<option> names{{"help", no_argument, nullptr, 'h'}};
    for (const Flag& flag : flags) {
      const int kind = flag.takes == Takes::nothing ? no_argument
                       : flag.takes == Takes::value ? required_argument
                                                    : optional_argument;
      if (flag.letter != 0) letters += flag.letter + std::string(kind, ':');
      names.push_back(
          {flag.name.c_str(), kind, nullptr, kFirstName + static_cast<int>(&flag - flags.data())});
    }
    names.emplace_back();
    optind = 0;  // Starts afresh.
    for (;;) {
      const std::size_t at = std::max(optind, 1);
      // NOLINTNEXTLINE(concurrency-mt-unsafe): flags are parsed before any thread starts.
      const int found = ::getopt_long(static_cast<int>(words_.size()), arguments.data(),
                                      letters.c_str(), names.data(), nullptr);
      if (found == -1) break;
      take(found, words_[at]);
    }
    for (const std::string& word : std::span(words_).subspan(optind))
      given.push_back({nullptr, word});
  }

  std::vector<Given> given;
  bool wants_help = false;

 private:
  static constexpr int kOperand = 1, kFirstName = 256;  // What getopt_long returns beside letters.

  const Flag& flag_of(int code) const {
    return code >= kFirstName ? flags_[code - kFirstName]
                              : *std::ranges::find(flags_, static_cast<char>(code), &Flag::letter);
  }

  void take(int found, const std::string& word) {
    const std::string name = word.starts_with("--") ? word.substr(2, word.find('=') - 2) : "";
    // Refuse a flag that only perf has, even if its name is a prefix of one of pipex's flags.
    if (contains(refusals_, name, &Flags::Refusal::name) && !contains(flags_, name, &Flag::name))
      refuse_flag("--" + name, [&](const auto& refusal) { return refusal.name == name; });
    if (found == 'h') {
      wants_help = true;
    } else if (found == kOperand) {
      given.push_back({nullptr, optarg});
    } else if (found == ':') {
      refuse_missing_value(flag_of(optopt));
    } else if (found != '?') {
      add(flag_of(found));
    } else if (word.starts_with("--=")) {
      refuse_flag(word, [](const auto&) { return false; });
    } else if (name.empty()) {
      const auto letter = static_cast<char>(optopt);
      refuse_flag({'-', letter},
                  [letter](const auto& refusal) { return refusal.letter == letter; });
    } else if (optopt != 0) {
      throw std::runtime_error(fmt::format("--{} takes no value", name));
    } else {
      refuse_name(name);
    }
  }

  // Unlike getopt_long, perf also takes the next word for an optional value.
  void add(const Flag& flag) {
    const auto is_value_next = [&] {
      return optind < std::ssize(words_) &&
             (!words_[optind].starts_with('-') ||
              (words_[optind] == "-" && flag.takes == Takes::values));
    };
    const std::size_t before = given.size();
    if (optarg != nullptr) given.push_back({&flag, optarg});
    while (is_value_next() && (flag.takes == Takes::values ||
                               (flag.takes == Takes::optional_value && given.size() == before)))
      given.push_back({&flag, words_[optind++]});
    if (given.size() > before) return;
    if (flag.takes == Takes::values) refuse_missing_value(flag);
    given.push_back({&flag, ""});
  }

  [[noreturn]] static void refuse_missing_value(const Flag& flag) {
    throw std::runtime_error(fmt::format("--{} needs a value: {}", flag.name, flag.value_name));
  }

  [[noreturn]] void refuse_name(const std::string& name) const {
    std::vector<std::string_view> longer;
    for (const Flag& flag : flags_) {
      if (flag.name.starts_with(name)) longer.emplace_back(flag.name);
    }
    if (std::string_view("help").starts_with(name)) longer.emplace_back("help");
    if (longer.size() > 1)
      throw std::runtime_error(fmt::format("--{} could be --{} or --{}", name,
                                           fmt::join(longer.begin(), longer.end() - 1, ", --"),
                                           longer.back()));
    refuse_flag("--" + name, [&name](const auto& refusal) {
      return refusal.name.starts_with(name) || "no-" + refusal.name == name;
    });
  }

  [[noreturn]] void refuse_flag(const std::string& word,
                                const std::function<bool(const Flags::Refusal&)>& is_meant) const {
    const auto known = std::ranges::find_if(refusals_, is_meant);
    throw std::runtime_error(fmt::format("{} is not a flag of this command{}", word,
                                         known == refusals_.end() ? "" : "; " + known->advice));
  }

  const std::vector<Flag>& flags_;
  const std::vector<Flags::Refusal>& refusals_;
  std::vector<std::string> words_;
};

void apply_flag(const Flag& flag, const std::string& value) {
  try {
    flag.apply(value);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("--{}: {}", flag.name, error.what()));
  }
}

}  // namespace

void Flags::add_switch(char letter, std::string name, std::string help,
                       std::function<void()> apply) {
  add_value(
      letter, std::move(name), "", std::move(help),
      [apply = std::move(apply)](const std::string&) { apply(); }, Takes::nothing);
}

void Flags::add_switch(char letter, std::string name, std::string help, bool& target) {
  add_switch(letter, std::move(name), std::move(help), [&target] { target = true; });
}

void Flags::add_value(char letter, std::string name, std::string value_name, std::string help,
                      Apply apply, Takes takes) {
  flags_.push_back({letter, std::move(name), std::move(value_name), std::move(help), takes,
                    std::move(apply), group_});
}

void Flags::add_value(char letter, std::string name, std::string value_name, std::string help,
                      std::string& target) {
  add_value(letter, std::move(name), std::move(value_name), std::move(help),
            [&target](const std::string& value) {
              if (value.empty()) throw std::runtime_error("the value is empty");
              target = value;
            });
}

void Flags::add_operands(std::string name, std::string help, std::vector<std::string>& target) {
  operands_.push_back({0, std::move(name), "", std::move(help), Takes::values,
                       [&target](const std::string& value) { target.push_back(value); }});
}

std::vector<std::pair<std::string, std::vector<const Flag*>>> Flags::by_group() const {
  std::vector<std::pair<std::string, std::vector<const Flag*>>> groups{{"Options", {}}};
  for (const Flag& flag : flags_) {
    if (flag.help.empty()) continue;
    auto group = std::ranges::find_if(
        groups, [&flag](const auto& known) { return known.first == flag.group; });
    if (group == groups.end()) group = groups.insert(group, {flag.group, {}});
    group->second.push_back(&flag);
  }
  return groups;
}

std::vector<std::string> Flags::given_in(std::initializer_list<std::string_view> groups) const {
  std::vector<std::string> words;
  for (const auto& [group, word] : given_) {
    if (contains(groups, group)) words.push_back(word);
  }
  return words;
}

bool Flags::parse(const std::vector<std::string>& words) {
  const CommandLine line(flags_, refusals_, words);
  if (line.wants_help) return false;
  std::vector<std::string> operands;
  for (const auto& [flag, value] : line.given) {
    if (flag != nullptr) {
      apply_flag(*flag, value);
      given_.emplace_back(flag->group, "--" + flag->name + (value.empty() ? "" : '=' + value));
    } else {
      operands.push_back(value);
    }
  }
  if (!operands.empty() && operands_.empty()) {
    const bool compresses = std::ranges::any_of(line.given, [](const CommandLine::Given& given) {
      return given.flag != nullptr && given.flag->takes == Takes::attached_value &&
             given.value.empty();
    });
    const char* hint =
        compresses ? "write the level without a space, as in -z3" : "name a recording with -i";
    throw std::runtime_error(fmt::format("unexpected argument '{}'; {}", operands[0], hint));
  }
  for (const std::string& operand : operands) operands_[0].apply(operand);
  return true;
}

}  // namespace pipex::cli
