#pragma once
#include "pipeline/core/messages.h"
#include "pipeline/profile/profile.h"
#include "pipeline/recording/recording.h"

namespace pipex::pipeline {
// The events that an export or a comparison sums. Unlike events are never summed, but one event on
// each kind of core of a hybrid CPU is the same event.
class EventChoice {
 public:
  // With no name, the profile's default event is chosen, or else the first that has samples. A
  // warning names any left out.
  explicit EventChoice(std::string name) : kind_(std::move(name)) {}

  // Throws if the recording has no event of the chosen name, with or without its modifiers.
  void check(const Recording& recording);
  void check(const Profile& profile, const std::string& owner = "the profile");
  // Once a choice is made, it holds for later profiles too.
  void choose(Messages& messages, const Profile& profile);

  bool has(const Profile& profile, const ProfileEntry& entry) const {
    return chosen_[profile.labels[entry.label].event];
  }
  // "cycles" for "cpu_core/cycles/".
  const std::string& name() const { return kind_; }
  bool counts_nanoseconds() const { return event_.counts_nanoseconds; }
  // The last of those chosen.
  const ProfileEvent& event() const { return event_; }
  bool has(u32 event) const { return event < chosen_.size() && chosen_[event]; }

 private:
  void check(const std::vector<std::string>& event_names, const std::string& owner);
  bool matches(const std::string& event_name) const;

  std::string kind_;
  bool was_named_ = !kind_.empty();
  std::vector<bool> chosen_;
  ProfileEvent event_;
};

// "cycles" for "cpu_core/cycles/".
std::string without_core_kind(const std::string& event_name);
}  // namespace pipex::pipeline
