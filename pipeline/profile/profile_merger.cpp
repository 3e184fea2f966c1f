#include "pipeline/profile/profile_merger.h"

#include <fmt/core.h>
#include <cmath>

#include "pipeline/profile/profile_copier.h"

namespace pipex::pipeline {

using formats::Decimal;

namespace {
// Estimates the sample count for a file that has none, from the other inputs' mean period.
Weight with_estimated_count(const Weight& weight, const Weight& counted) {
  if (weight.period == 0 || counted.period == 0) return weight;
  const long double samples =
      static_cast<long double>(weight.period) * counted.samples / counted.period;
  return {static_cast<u64>(std::clamp<long double>(std::round(samples), 1, weight.period)),
          weight.period};
}
}  // namespace

ProfileMerger::ProfileMerger(MemoryBudget& budget, Messages& messages, Options options)
    : budget_(budget),
      messages_(messages),
      options_(std::move(options)),
      charge_(budget, Owner::results) {
  if (options_.only_event) one_event_.emplace(*options_.only_event);
  options_.shrinking.fit_to(options_.details);
}

ProfileMerger::Places ProfileMerger::place_one_event(const Profile& profile,
                                                     const std::string& input) {
  const std::vector<bool> chosen = one_event_->choose(profile, input, messages_);
  Places places(std::max(profile.events.size(), chosen.size()));
  for (u32 index = 0; index < chosen.size(); ++index) {
    if (!chosen[index]) continue;
    places[index] = 0;
    if (merged_.events.empty())
      merged_.events.push_back(one_event_->event().value_or(profile.event(index)));
  }
  return places;
}

std::optional<u32> ProfileMerger::place_of(const ProfileEvent& event, const Places& taken) const {
  std::optional<u32> alike;
  for (u32 place = 0; place < merged_.totals.size(); ++place) {
    const ProfileEvent& known = merged_.events[place];
    if (known.is_dummy || !are_alike(known, event) || contains(taken, place)) continue;
    if (known.name == event.name) return place;
    if (!alike || merged_.totals[*alike].samples == 0) alike = place;
  }
  return alike;
}

ProfileMerger::Places ProfileMerger::place_all_events(const Profile& profile,
                                                      const std::string& input) {
  Places places(std::max(profile.events.size(), profile.totals.size()));
  const auto has_samples = [&](u32 index) {
    return index < profile.totals.size() && profile.totals[index].samples > 0;
  };
  for (u32 index = 0; index < places.size(); ++index) {
    if (has_samples(index)) places[index] = place_of(profile.event(index), places);
  }
  if (!first_input_.empty() && std::ranges::none_of(places, &std::optional<u32>::has_value))
    refuse_unlike(first_input_, sampled_events_of(merged_), input, profile);
  for (u32 index = 0; index < places.size(); ++index) {
    if (places[index] || (!has_samples(index) && !first_input_.empty())) continue;
    ProfileEvent event = profile.event(index);
    places[index] = merged_.events.size();
    event.leader = places[std::min(event.leader, index)].value_or(*places[index]);
    merged_.events.push_back(event);
  }
  return places;
}

void ProfileMerger::agree_on_units(u32 place, const ProfileEvent& event, const Weight& total,
                                   const std::string& input) {
  ProfileEvent& known = merged_.events[place];
  const long double sum = Decimal{merged_.total_of(place).period, known.decimals}.value() +
                          Decimal{total.period, event.decimals}.value();
  if (sum >= 0x1p64L)
    throw std::runtime_error(input + ": the weights add up to more than 64 bits can hold");
  const bool may_have_fractions = known.is_unnamed() && event.is_unnamed();
  merged_.set_decimals(
      place,
      may_have_fractions ? Decimal::places_for(sum, std::max(known.decimals, event.decimals)) : 0);
  if (known.is_unnamed() == event.is_unnamed()) return;
  messages_.warn_of_many(
      "unnamed event",
      fmt::format("{} does not name its event; pipex assumes that its weights are periods of {}",
                  event.is_unnamed() ? input : first_input_,
                  event.is_unnamed() ? known.name : event.name));
  if (event.is_unnamed()) return;
  merged_.reweigh(place,
                  [&total](const Weight& weight) { return with_estimated_count(weight, total); });
  known = {.name = event.name,
           .counts_nanoseconds = event.counts_nanoseconds,
           .leader = place,
           .unit = event.unit,
           .has_counts = false};
}

void ProfileMerger::add(const Profile& profile, const std::string& input) {
  if (std::ranges::none_of(profile.totals, &Weight::samples)) {
    merged_.quality += profile.quality;
    return;
  }
  merge(profile, input);
}

void ProfileMerger::add_part(const Profile& part, const std::string& input) {
  const Quality quality = merged_.quality;
  const std::vector<Weight> totals = merge(part, input);
  keep_to_budget();
  merged_.totals = totals;
  merged_.quality = quality;
}

std::vector<Weight> ProfileMerger::merge(const Profile& profile, const std::string& input) {
  const Places places =
      one_event_ ? place_one_event(profile, input) : place_all_events(profile, input);
  for (u32 index = 0; index < profile.totals.size(); ++index) {
    if (!places[index]) continue;
    agree_on_units(*places[index], profile.event(index), profile.totals[index], input);
    merged_.events[*places[index]].has_counts &= profile.event(index).has_counts;
  }
  if (first_input_.empty()) first_input_ = input;
  has_bare_names_ = has_bare_names_ || profile.event(0).is_unnamed();

  commands_.add(profile);

  std::vector<Weight> totals_before = merged_.totals;
  const auto weigh = [&](u32 index, const Weight& weight) {
    if (index >= profile.events.size() || !profile.events[index].is_unnamed()) return weight;
    const ProfileEvent& known = merged_.events[*places[index]];
    const Weight scaled{
        weight.samples,
        Decimal{weight.period, profile.events[index].decimals}.digits_at(known.decimals).value()};
    return known.is_unnamed() ? scaled
                              : with_estimated_count(scaled, totals_before[*places[index]]);
  };
  budget_.make_room(profile.memory_use());
  merged_.merge(profile,
                {.places = places,
                 .input = options_.details.has(Detail::input) ? std::string_view(input) : "",
                 .weigh = weigh,
                 // A function starts elsewhere in another build, and nowhere in a pprof file.
                 .reshape = [](ProfileFrame& frame) { frame.function_start = 0; }});
  charge_.set(merged_.memory_use());
  totals_before.resize(merged_.totals.size());
  return totals_before;
}

void ProfileMerger::keep_to_budget() {
  if (options_.shrinking.size_with_view(merged_) > budget_.quota(quotas::kProfile))
    shrink_to_quota(merged_, budget_, options_.shrinking);
  charge_.set(merged_.memory_use());
}

// So that a function of a folded file shares a row with the one of that name from a recording.
void ProfileMerger::give_bare_names_their_modules() {
  std::vector<FrameId> examples(merged_.texts.size());
  for (FrameId id = merged_.frames.size(); id-- > 1;) {
    if (merged_.frames[id].module != 0) examples[merged_.frames[id].function] = id;
  }
  change_frames(merged_, [&](FrameId, ProfileFrame& frame) {
    if (frame.module == 0 && frame.function != 0 && examples[frame.function] != 0) {
      frame.module = merged_.frames[examples[frame.function]].module;
      frame.mode = merged_.frames[examples[frame.function]].mode;
    }
    return true;
  });
}

const Profile& ProfileMerger::finish() {
  if (has_bare_names_ && merged_.modules.size() > 1) give_bare_names_their_modules();
  warn_if_shrunk(merged_, budget_, messages_);
  return merged_;
}

}  // namespace pipex::pipeline
