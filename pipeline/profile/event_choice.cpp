#include "pipeline/profile/event_choice.h"

#include <fmt/core.h>

namespace pipex::pipeline {
namespace {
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
}  // namespace

bool EventChoice::matches(const std::string& event_name) const {
  return event_name == kind_ || without_core_kind(event_name) == kind_;
}

void EventChoice::check(const Recording& recording) {
  std::string names;
  std::set<std::string> with_modifiers;
  for (std::size_t index = 0; was_named_ && index < recording.events().size(); ++index) {
    const std::string name = recording.event_name(index);
    const std::string kind = without_core_kind(name);
    if (matches(name)) return;
    if (kind.starts_with(kind_ + ':') || kind.starts_with(kind_ + '/')) with_modifiers.insert(kind);
    names += (names.empty() ? "" : ", ") + name;
  }
  if (with_modifiers.size() == 1) {
    kind_ = *with_modifiers.begin();
  } else if (!names.empty()) {
    throw std::runtime_error(fmt::format("{} has no one event named '{}'; it has {}",
                                         recording.origin.name, kind_, names));
  }
}

void EventChoice::choose(Session& session, const Profile& profile) {
  const Recording& recording = session.recording;
  chosen_.assign(recording.events().size(), false);
  std::string left_out;
  for (std::size_t index = 0; index < profile.totals.size(); ++index) {
    if (profile.totals[index].samples == 0) continue;
    const std::string name = recording.event_name(index);
    if (kind_.empty()) kind_ = without_core_kind(name);
    chosen_[index] = matches(name);
    if (chosen_[index]) counts_nanoseconds_ = recording.events()[index].attr.is_clock();
    if (!chosen_[index]) left_out += (left_out.empty() ? "" : ", ") + name;
  }
  if (!was_named_ && !left_out.empty())
    session.messages.warn(
        fmt::format("only {} is used, and not {}; choose with --event", kind_, left_out));
}
}  // namespace pipex::pipeline
