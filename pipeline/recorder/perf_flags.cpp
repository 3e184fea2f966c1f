#include "pipeline/recorder/perf_flags.h"

#include <re2/re2.h>
#include <algorithm>

namespace pipex::pipeline {

void PerfFlags::add(const std::string& name, std::optional<std::string> value) {
  given.push_back({name, {name == "call-graph-on" ? "-g" : "--" + name}});
  if (value) given.back().words.push_back(std::move(*value));
}

bool PerfFlags::has(std::initializer_list<std::string_view> names) const {
  return std::ranges::find_first_of(given, names, {}, &Flag::name) != given.end();
}

bool PerfFlags::has_event(const std::string& pattern) const {
  return std::ranges::any_of(values_of("event"), [&pattern](const std::string& list) {
    return RE2::PartialMatch(list, pattern);
  });
}

std::vector<std::string> PerfFlags::values_of(std::string_view name) const {
  std::vector<std::string> values;
  for (const Flag& flag : given) {
    if (flag.name != name) continue;
    const std::string& word = flag.words.back();
    values.push_back(word.substr(flag.words.size() > 1    ? 0
                                 : word.starts_with("--") ? word.find('=') + 1
                                                          : 2));
  }
  return values;
}

}  // namespace pipex::pipeline
