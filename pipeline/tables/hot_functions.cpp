#include "pipeline/tables/hot_functions.h"

#include <fmt/core.h>
#include <algorithm>
#include <map>

#include "formats/text/pattern.h"
#include "formats/text/short_name.h"
#include "formats/text/stable_name.h"
#include "pipeline/profile/call_tree.h"

namespace pipex::pipeline {

namespace {
using NameTest = std::function<bool(std::string_view)>;

void sort_heaviest_first(std::vector<HotFunction>& functions) {
  std::ranges::stable_sort(functions, {}, [](const HotFunction& function) {
    return std::pair(~function.weight.period, std::string_view(function.name));
  });
}

std::vector<HotFunction> all_functions(const Profile& profile, const EventChoice& events) {
  std::vector<HotFunction> functions;
  InternTable<std::array<u32, 3>> numbers;
  for (u32 id = 0; id < profile.entries.size(); ++id) {
    if (!events.has(profile, profile.entries[id])) continue;
    const ProfileFrame leaf = profile.frames[profile.entries[id].leaf];
    const u32 number = numbers.intern({leaf.module, leaf.function, leaf.function_start});
    if (number == functions.size()) functions.push_back({frame_name(profile, leaf), leaf.module});
    functions[number].weight += profile.entries.value(id);
    functions[number].entries.push_back(id);
  }
  sort_heaviest_first(functions);
  return functions;
}

// The weight of the wanted functions that are inlined in this one.
Weight inlined_weight(const Profile& profile, const HotFunction& function,
                      const NameTest& is_wanted) {
  std::map<StringId, bool> answers;
  Weight weight;
  for (const u32 entry : function.entries) {
    bool has_one = false;
    for (const FrameId id : profile.frames_of(profile.entries[entry].stack)) {
      const ProfileFrame frame = profile.frames[id];
      if (!frame.is_inlined) continue;
      const auto [answer, is_new] = answers.try_emplace(frame.function);
      if (is_new) answer->second = is_wanted(profile.texts[frame.function]);
      has_one = has_one || answer->second;
    }
    if (has_one) weight += profile.entries.value(entry);
  }
  return weight;
}
}  // namespace

std::vector<HotFunction> hot_functions(const Profile& profile, const EventChoice& events,
                                       const std::string& name) {
  std::vector<HotFunction> functions = all_functions(profile, events);
  if (name.empty()) return functions;
  const auto keep_if_any = [&functions](const auto& is_wanted) {
    if (std::ranges::none_of(functions, is_wanted)) return false;
    std::erase_if(functions, std::not_fn(is_wanted));
    return true;
  };
  const auto keep_own = [&](const NameTest& test) {
    return keep_if_any([&test](const HotFunction& function) { return test(function.name); });
  };
  const auto keep_hosts = [&](const NameTest& test) {
    return keep_if_any([&](const HotFunction& function) {
      return inlined_weight(profile, function, test).samples > 0;
    });
  };
  const NameTest is_it = [&name](std::string_view other) { return other == name; };
  const NameTest is_it_in_short = [&name](std::string_view other) {
    return formats::short_name(other) == name;
  };
  if (keep_own(is_it) || keep_own(is_it_in_short) || keep_hosts(is_it_in_short) ||
      keep_hosts(is_it))
    return functions;
  formats::Pattern pattern;
  try {
    pattern.add(name);
  } catch (const std::runtime_error& error) {
    throw NoSuchFunction(
        fmt::format("no function with samples has that name, and {}", error.what()));
  }
  const NameTest matches = [&pattern](std::string_view other) {
    return pattern.is_found_in(other) || pattern.is_found_in(formats::short_name(other));
  };
  if (keep_own(matches) || keep_hosts(matches)) return functions;
  throw NoSuchFunction(fmt::format("no function with self samples matches '{}'", name));
}

std::vector<HotFunction> other_parts_of(const HotFunction& function, const Profile& profile,
                                        const EventChoice& events) {
  const formats::NameStabilizer stabilize;
  const NameTest is_it = [&function](std::string_view name) { return name == function.name; };
  std::vector<HotFunction> parts;
  for (HotFunction& other : all_functions(profile, events)) {
    if (other.module != function.module || other.name == function.name) continue;
    if (!other.name.starts_with(function.name) || stabilize(other.name).name != function.name)
      other.weight = inlined_weight(profile, other, is_it);
    if (other.weight.period > 0) parts.push_back(std::move(other));
  }
  sort_heaviest_first(parts);
  return parts;
}

}  // namespace pipex::pipeline
