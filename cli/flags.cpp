#include "cli/flags.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <stdexcept>

namespace pipex::cli {
namespace {
using Takes = Flag::Takes;

using Refusals = std::vector<Flags::Refusal>;

[[noreturn]] void refuse_flag(const std::string& word, const Refusals& refusals,
                              const std::function<bool(const Flags::Refusal&)>& is_meant) {
  const auto known = std::ranges::find_if(refusals, is_meant);
  throw std::runtime_error(fmt::format("{} is not a flag of this command{}", word,
                                       known == refusals.end() ? "" : "; " + known->advice));
}

const Flag& flag_named(const std::vector<Flag>& flags, const Refusals& refusals,
                       const std::string& name) {
  const auto exact = std::ranges::find(flags, name, &Flag::name);
  if (exact != flags.end()) return *exact;
  std::vector<const Flag*> longer;
  for (const Flag& flag : flags) {
    if (flag.name.starts_with(name)) longer.push_back(&flag);
  }
  if (!std::ranges::all_of(longer, &Flag::is_new))
    std::erase_if(longer, [](const Flag* flag) { return flag->is_new; });
  // perf's own name for something else is no abbreviation, unless it was released as one.
  const bool is_refused = std::ranges::count(refusals, name, &Flags::Refusal::name) > 0;
  if (longer.size() == 1 && !(is_refused && longer[0]->is_new)) return *longer[0];
  if (longer.empty() || is_refused)
    refuse_flag("--" + name, refusals, [&](const Flags::Refusal& refusal) {
      return is_refused ? refusal.name == name
                        : refusal.name.starts_with(name) || "no-" + refusal.name == name;
    });
  throw std::runtime_error(
      fmt::format("--{} could be --{} or --{}", name, longer[0]->name, longer[1]->name));
}

// Sorts the words of a command line into flags with their values, and operands. No library parses
// as perf does: with abbreviations, and values that are optional, attached, empty or start with a
// dash.
class CommandLine {
 public:
  struct Given {
    const Flag* flag;  // Null for an operand.
    std::string value;
  };

  CommandLine(const std::vector<Flag>& flags, const Refusals& refusals,
              const std::vector<std::string>& words)
      : flags_(flags), refusals_(refusals), words_(words) {
    for (bool only_operands = false; at_ < words.size();) {
      const std::string& word = words[at_++];
      if (only_operands || word.size() < 2 || word[0] != '-') {
        given.push_back({nullptr, word});
      } else if (word == "--") {
        only_operands = true;
      } else if (word == "-h" || word == "--help") {
        wants_help = true;
      } else if (word[1] == '-') {
        const auto equals = word.find('=');
        add(flag_named(flags, refusals, word.substr(2, equals - 2)),
            equals == std::string::npos ? std::nullopt : std::optional(word.substr(equals + 1)));
      } else {
        add_letters(word);
      }
    }
  }

  std::vector<Given> given;
  bool wants_help = false;

 private:
  void add_letters(const std::string& word) {
    for (std::size_t i = 1; i < word.size(); ++i) {
      const auto flag = std::ranges::find(flags_, word[i], &Flag::letter);
      if (flag == flags_.end())
        refuse_flag({'-', word[i]}, refusals_, [letter = word[i]](const Flags::Refusal& refusal) {
          return refusal.letter == letter;
        });
      if (flag->takes != Takes::nothing && i + 1 < word.size())
        return add(*flag, word.substr(i + 1));
      add(*flag, std::nullopt);
    }
  }

  void add(const Flag& flag, std::optional<std::string> value) {
    if (flag.takes == Takes::nothing && value)
      throw std::runtime_error(fmt::format("--{} takes no value", flag.name));
    const bool has_next = at_ < words_.size();
    if (flag.takes == Takes::values) return add_values(flag, std::move(value));
    if (!value && flag.takes == Takes::value && !has_next)
      throw std::runtime_error(fmt::format("--{} needs a value: {}", flag.name, flag.value_name));
    if (!value && (flag.takes == Takes::value || (flag.takes == Takes::optional_value && has_next &&
                                                  !words_[at_].starts_with('-'))))
      value = words_[at_++];
    given.push_back({&flag, value.value_or("")});
  }

  void add_values(const Flag& flag, std::optional<std::string> attached) {
    const std::size_t before = given.size();
    if (attached) given.push_back({&flag, std::move(*attached)});
    while (at_ < words_.size() && (words_[at_] == "-" || !words_[at_].starts_with('-')))
      given.push_back({&flag, words_[at_++]});
    if (given.size() == before)
      throw std::runtime_error(fmt::format("--{} needs a value: {}", flag.name, flag.value_name));
  }

  const std::vector<Flag>& flags_;
  const Refusals& refusals_;
  const std::vector<std::string>& words_;
  std::size_t at_ = 0;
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

void Flags::add_choice(char letter, const std::string& name, const std::string& help,
                       const std::string& help_without, const std::function<void(bool)>& apply) {
  add_switch(letter, name, help, [apply] { apply(true); });
  add_switch(0, "no-" + name, help_without, [apply] { apply(false); });
}

void Flags::add_value(char letter, std::string name, std::string value_name, std::string help,
                      Apply apply, Takes takes) {
  flags_.push_back({letter, std::move(name), std::move(value_name), std::move(help), takes,
                    std::move(apply), false, group_});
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

void Flags::mark_as_new(std::initializer_list<std::string_view> names) {
  for (Flag& flag : flags_)
    flag.is_new = flag.is_new || std::ranges::find(names, flag.name) != names.end();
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

bool Flags::parse(const std::vector<std::string>& words) const {
  const CommandLine line(flags_, refusals_, words);
  if (line.wants_help) return false;
  std::vector<std::string> operands;
  for (const auto& [flag, value] : line.given) {
    if (flag != nullptr) {
      apply_flag(*flag, value);
    } else {
      operands.push_back(value);
    }
  }
  if (!operands.empty() && operands_.empty()) {
    const bool compresses = std::ranges::any_of(line.given, [](const CommandLine::Given& given) {
      return given.flag != nullptr && given.flag->takes == Takes::attached_value &&
             given.value.empty();
    });
    const char* hint = compresses ? "a level is attached, as in -z3" : "name a recording with -i";
    throw std::runtime_error(fmt::format("unexpected argument '{}'; {}", operands[0], hint));
  }
  for (const std::string& operand : operands) operands_[0].apply(operand);
  return true;
}

}  // namespace pipex::cli
