#include "pipeline/profile/event_choice.h"

#include <fmt/core.h>

namespace pipex::pipeline {

std::string without_core_kind(const std::string& name) {
  const auto first = name.find('/');
  const auto last = name.rfind('/');
  if (first == last ||
      !(name.starts_with("cpu") || name.starts_with("armv") || name.starts_with("apple_")))
    return name;
  if (name.starts_with("cpu-clock")) return name;
  return name.substr(first + 1, last - first - 1) +
         (last + 1 < name.size() ? ':' + name.substr(last + 1) : "");
}

bool EventChoice::matches(const std::string& event_name) const {
  return event_name == kind_ || without_core_kind(event_name) == kind_;
}

void EventChoice::check(const Recording& recording) {
  std::vector<std::string> names;
  while (names.size() < recording.events().size())
    names.push_back(recording.event_name(names.size()));
  check(names, recording.origin.name);
}

void EventChoice::check(const Profile& profile, const std::string& owner) {
  std::vector<std::string> names;
  std::ranges::transform(profile.events, std::back_inserter(names), &ProfileEvent::name);
  check(names, owner);
}

void EventChoice::check(const std::vector<std::string>& event_names, const std::string& owner) {
  if (!was_named_) return;
  std::string names;
  std::set<std::string> with_modifiers;
  for (const std::string& name : event_names) {
    const std::string kind = without_core_kind(name);
    if (matches(name)) return;
    if (kind.starts_with(kind_ + ':') || kind.starts_with(kind_ + '/')) with_modifiers.insert(kind);
    names += (names.empty() ? "" : ", ") + name;
  }
  if (with_modifiers.size() == 1) {
    kind_ = *with_modifiers.begin();
  } else if (!names.empty()) {
    throw std::runtime_error(
        fmt::format("{} has no unique event named '{}'; it has {}", owner, kind_, names));
  }
}

void EventChoice::choose(Messages& messages, const Profile& profile) {
  chosen_.assign(profile.totals.size(), false);
  const auto usual = std::ranges::find_if(profile.events, &ProfileEvent::is_default);
  if (kind_.empty() && usual != profile.events.end()) kind_ = without_core_kind(usual->name);
  constexpr std::size_t kMostNames = 8;
  std::string left_out;
  std::size_t left_out_count = 0;
  for (u32 index = 0; index < profile.totals.size(); ++index) {
    if (profile.totals[index].samples == 0) continue;
    const std::string name = profile.event(index).name;
    if (kind_.empty()) kind_ = without_core_kind(name);
    chosen_[index] = matches(name);
    if (chosen_[index]) event_ = profile.event(index);
    if (!chosen_[index] && ++left_out_count <= kMostNames)
      left_out += (left_out.empty() ? "" : ", ") + name;
  }
  if (left_out_count > kMostNames)
    left_out += fmt::format(" and {} more", left_out_count - kMostNames);
  if (!was_named_ && !left_out.empty())
    messages.warn_of_many(
        "other events",
        fmt::format("only {} is used, and not {}; choose with --event", kind_, left_out));
}
}  // namespace pipex::pipeline
