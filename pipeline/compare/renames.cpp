#include "pipeline/compare/renames.h"

#include "formats/text/short_name.h"
#include "pipeline/compare/run_stacks.h"

namespace pipex::pipeline {
namespace {

std::string_view without_parameters(std::string_view name) {
  if (name.ends_with(") const")) name = name.substr(0, name.rfind(' '));
  int depth = 0;
  for (std::size_t at = name.size(); name.ends_with(')') && at-- > 0;) {
    depth += name[at] == ')' ? 1 : name[at] == '(' ? -1 : 0;
    if (depth == 0) return name.substr(0, at);
  }
  return name;
}

}  // namespace

std::map<std::string_view, std::string_view> find_renames(
    const std::map<std::string_view, NameUse>& uses) {
  // A lighter function may be missing from the other side by chance.
  constexpr double kLeastPercent = 1;
  std::map<std::string_view, std::string_view> renames;
  for (const auto& [name, use] : uses) {
    const auto bare = uses.find(without_parameters(name));
    if (bare != uses.end() && use.is_on(kBase) != bare->second.is_on(kBase))
      renames[name] = renames[bare->first] = bare->first;
  }
  struct ScopedName {
    std::string scope;
    std::string_view whole;
  };
  std::map<std::string, std::array<std::vector<ScopedName>, 2>> by_own_name;
  for (const auto& [name, use] : uses) {
    if (use.weight() < kLeastPercent || renames.contains(name)) continue;
    const formats::NameParts parts(name);
    by_own_name[parts.own][use.is_on(kBase) ? kBase : kNew].push_back({parts.scope, name});
  }
  // One pair may be two unrelated methods, such as `get`. Several show that their scope was
  // renamed.
  std::map<std::pair<std::string, std::string>, std::map<std::string_view, std::string_view>>
      by_scopes;
  for (const auto& [own, names] : by_own_name) {
    if (names[kBase].size() != 1 || names[kNew].size() != 1) continue;
    const ScopedName &before = names[kBase][0], &after = names[kNew][0];
    by_scopes[{before.scope, after.scope}][before.whole] = after.whole;
  }
  for (auto& [scopes, pairs] : by_scopes) {
    if (pairs.size() > 1) renames.merge(pairs);
  }
  return renames;
}

}  // namespace pipex::pipeline
