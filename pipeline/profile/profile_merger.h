#pragma once

#include "pipeline/profile/command_names.h"
#include "pipeline/profile/common_event.h"
#include "pipeline/profile/shrink_profile.h"

namespace pipex::pipeline {

// Sums the profiles of several inputs, within the budget. Unlike events are never summed.
class ProfileMerger {
 public:
  struct Options {
    Details details = {};
    ShrinkOptions shrinking = {};
    // If set, only the event with this name is kept. An empty name means the first input's default
    // event, or else its first event with samples.
    std::optional<std::string> only_event = {};
  };

  ProfileMerger(MemoryBudget& budget, Messages& messages, Options options);

  // Throws if the profile has no event in common with those before it.
  void add(const Profile& profile, const std::string& input);
  // Adds a partial profile that an input flushed early. Its totals are incomplete, so they are not
  // added.
  void add_part(const Profile& part, const std::string& input);
  // To be called once the added profile is gone, which leaves room to shrink this one.
  void keep_to_budget();
  const Profile& finish();
  bool has_command(std::string_view name) const { return commands_.has(name); }

 private:
  using Places = std::vector<std::optional<u32>>;
  // Returns the totals as they were before, in the units that the profile has now.
  std::vector<Weight> merge(const Profile& profile, const std::string& input);
  Places place_one_event(const Profile& profile, const std::string& input);
  Places place_all_events(const Profile& profile, const std::string& input);
  std::optional<u32> place_of(const ProfileEvent& event, const Places& taken) const;
  void agree_on_units(u32 place, const ProfileEvent& event, const Weight& total,
                      const std::string& input);
  void give_bare_names_their_modules();

  MemoryBudget& budget_;
  Messages& messages_;
  Options options_;
  std::optional<CommonEvent> one_event_;
  Profile merged_;
  std::string first_input_;  // That has samples.
  CommandNames commands_;
  bool has_bare_names_ = false;
  Charge charge_;
};

}  // namespace pipex::pipeline
