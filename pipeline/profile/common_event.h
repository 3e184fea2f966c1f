#pragma once

#include "pipeline/profile/event_choice.h"

namespace pipex::pipeline {

// Whether the periods of two events may be summed or compared. A folded file's may with any.
bool are_alike(const ProfileEvent& one, const ProfileEvent& other);
// As "cycles:u" is.
bool is_of_user_code_only(const ProfileEvent& event);
// Without its modifiers, so that it is the same on every host.
std::string counted_event_name(const ProfileEvent& event);
// Names the events of the profile that have samples.
std::string sampled_events_of(const Profile& profile);
[[noreturn]] void refuse_unlike(const std::string& one_input, const std::string& its_events,
                                const std::string& other_input, const Profile& other);

// The one event by which several inputs are summed or compared.
class CommonEvent {
 public:
  // With no name, it is the one that EventChoice takes from the first input.
  explicit CommonEvent(std::string name) : wanted_(std::move(name)) {}

  // For each event of the profile, whether it matches the common event. Throws if the profile has
  // samples, but only of other events.
  std::vector<bool> choose(const Profile& profile, const std::string& input, Messages& messages);
  // Empty until an input has samples of a named event (a folded file does not name its event).
  const std::optional<ProfileEvent>& event() const { return event_; }

 private:
  std::string name_in(const Profile& profile, const std::string& input) const;

  std::string wanted_;
  std::string input_;  // The one that decided.
  std::optional<ProfileEvent> event_;
};

}  // namespace pipex::pipeline
