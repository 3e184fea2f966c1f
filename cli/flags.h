#pragma once
#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace pipex::cli {
// One flag, as the parser, the help, the man page and the completions all know it.
struct Flag {
  enum class Takes { nothing, value, optional_value, attached_value, values };

  char letter = 0;  // Zero if it has no short form.
  std::string name;
  std::string value_name;
  std::string help;  // Empty for a flag that is accepted only for perf's sake.
  Takes takes = Takes::nothing;
  std::function<void(const std::string&)> apply;  // May throw std::runtime_error.
  std::string group = {};                         // Its heading in the help.
};

class Flags {
 public:
  using Apply = std::function<void(const std::string&)>;
  // The flags that are added while it lasts stand under its heading.
  class Group {
   public:
    Group(Flags& flags, std::string heading)
        : flags_(flags), outer_(std::exchange(flags.group_, std::move(heading))) {}
    Group(const Group&) = delete;
    Group& operator=(const Group&) = delete;
    ~Group() { flags_.group_ = std::move(outer_); }

   private:
    Flags& flags_;
    std::string outer_;
  };
  // A flag of perf's that pipex lacks.
  struct Refusal {
    char letter = 0;
    std::string name, advice;
  };

  void add_switch(char letter, std::string name, std::string help, std::function<void()> apply);
  void add_switch(char letter, std::string name, std::string help, bool& target);
  // Adds both --NAME and --no-NAME. The target is a bool, or an optional one.
  void add_negatable(char letter, const std::string& name, const std::string& help,
                     const std::string& help_without, auto& target) {
    add_switch(letter, name, help, [&target] { target = true; });
    add_switch(0, "no-" + name, help_without, [&target] { target = false; });
  }
  void add_value(char letter, std::string name, std::string value_name, std::string help,
                 Apply apply, Flag::Takes takes = Flag::Takes::value);
  void add_value(char letter, std::string name, std::string value_name, std::string help,
                 std::string& target);
  // A flag of perf that cannot change the answer here.
  void ignore(char letter, std::string name) {
    add_switch(letter, std::move(name), "", [] {});
  }
  // Any number of words that are no flags.
  void add_operands(std::string name, std::string help, std::vector<std::string>& target);
  void refuse(Refusal refusal) { refusals_.push_back(std::move(refusal)); }

  // Applies the flags in their order. Long names may be cut short where that is unambiguous.
  // Returns false, having applied none, if help was asked for. Throws std::runtime_error.
  bool parse(const std::vector<std::string>& words);
  // The flags of these groups that were parsed, each as one word: "--name" or "--name=value".
  std::vector<std::string> given_in(std::initializer_list<std::string_view> groups) const;

  // Those that have help, with "Options" first and the others as they were added.
  std::vector<std::pair<std::string, std::vector<const Flag*>>> by_group() const;
  const std::vector<Flag>& all() const { return flags_; }
  const std::vector<Flag>& operands() const { return operands_; }

 private:
  std::vector<Flag> flags_, operands_;
  std::vector<Refusal> refusals_;
  std::string group_ = "Options";
  std::vector<std::pair<std::string, std::string>> given_;  // Groups and words.
};

// Sets the target to what `parse` makes of a flag's value.
Flags::Apply parsed_into(auto& target, auto parse) {
  return [&target, parse](const std::string& value) { target = parse(value); };
}
}  // namespace pipex::cli
