#include "pipeline/profile/common_event.h"

#include <fmt/core.h>
#include <algorithm>

namespace pipex::pipeline {
namespace {
// What an event's name says of what is counted, without how it is sampled.
struct CountedThing {
  std::string name, levels;

  explicit CountedThing(const std::string& event_name) : name(without_core_kind(event_name)) {
    const auto mark = name.find_last_of(":/");
    if (mark != std::string::npos &&
        name.find_first_not_of("ukhIGHpPSDWebR", mark + 1) == std::string::npos) {
      for (const char level : {'u', 'k', 'h'}) {
        if (name.find(level, mark) != std::string::npos) levels += level;
      }
      name.resize(mark);
    }
    for (const char* term : {"/period=", "/freq=", "/call-graph=", "/max-stack="})
      name.resize(std::min(name.size(), name.find(term)));
  }
  // "cpu" is pprof's name.
  bool is_cpu_time() const { return name == "cpu-clock" || name == "task-clock" || name == "cpu"; }
};
}  // namespace

bool are_alike(const ProfileEvent& one, const ProfileEvent& other) {
  if (one.is_unnamed() || other.is_unnamed()) return true;
  if (one.counts_nanoseconds != other.counts_nanoseconds || one.unit != other.unit) return false;
  const CountedThing first(one.name);
  const CountedThing second(other.name);
  return (first.name == second.name || (first.is_cpu_time() && second.is_cpu_time())) &&
         (first.levels == second.levels || first.levels.empty() || second.levels.empty());
}

bool is_of_user_code_only(const ProfileEvent& event) {
  return CountedThing(event.name).levels == "u";
}

std::string counted_event_name(const ProfileEvent& event) {
  const std::string name = CountedThing(event.name).name;
  return name == "cpu" && event.counts_nanoseconds ? "cpu-clock" : name;
}

std::string sampled_events_of(const Profile& profile) {
  constexpr std::size_t kLongest = 400;
  std::string names;
  for (u32 index = 0; index < profile.totals.size() && names.size() < kLongest; ++index) {
    if (profile.totals[index].samples > 0)
      names += (names.empty() ? "" : ", ") + profile.event(index).name_with_unit();
  }
  return names;
}

void refuse_unlike(const std::string& one_input, const std::string& its_events,
                   const std::string& other_input, const Profile& other) {
  const std::string other_events = sampled_events_of(other);
  if (other_events == its_events)
    throw std::runtime_error(
        fmt::format("{} and {} both count {}, but in different units; `perf script` text needs the "
                    "period field",
                    one_input, other_input, its_events));
  throw std::runtime_error(
      fmt::format("{} counts {}, and {} counts {}; different events cannot be merged or compared",
                  one_input, its_events, other_input, other_events));
}

std::string CommonEvent::name_in(const Profile& profile, const std::string& input) const {
  if (!event_) return wanted_;
  std::string alike;
  for (const ProfileEvent& event : profile.events) {
    if (!are_alike(*event_, event)) continue;
    if (without_core_kind(event.name) == event_->name) return event_->name;
    if (alike.empty()) alike = without_core_kind(event.name);
  }
  if (alike.empty()) refuse_unlike(input_, event_->name, input, profile);
  return alike;
}

std::vector<bool> CommonEvent::choose(const Profile& profile, const std::string& input,
                                      Messages& messages) {
  std::vector<bool> chosen(profile.totals.size());
  if (std::ranges::none_of(profile.totals, &Weight::samples)) return chosen;
  if (profile.event(0).is_unnamed()) return std::vector<bool>(chosen.size(), true);
  EventChoice choice(name_in(profile, input));
  choice.check(profile, input);
  choice.choose(messages, profile);
  for (u32 index = 0; index < chosen.size(); ++index) chosen[index] = choice.has(index);
  if (event_ || !contains(chosen, true)) return chosen;
  event_ = choice.event();
  event_->name = without_core_kind(event_->name);
  event_->leader = 0;
  input_ = input;
  return chosen;
}

}  // namespace pipex::pipeline
