#include "pipeline/tables/longest_waits.h"

#include "pipeline/tables/heaviest.h"

namespace pipex::pipeline {

std::vector<SingleWait> longest_waits(const Profile& profile, const Timeline& timeline,
                                      std::size_t count) {
  std::vector<SingleWait> waits;
  bool may_go_on = false;
  timeline.for_each([&](const Timeline::Moment& moment) {
    const auto entry = static_cast<u32>(moment.entry);
    if (!is_wait(profile.labels[profile.entries[entry].label].state)) return;
    if (!may_go_on || waits.back().entry != entry ||
        waits.back().start + waits.back().duration_ns != moment.time) {
      if (waits.size() >= 2 * count + 1000) keep_heaviest(waits, count, &SingleWait::duration_ns);
      waits.push_back({moment.time, 0, entry});
    }
    waits.back().duration_ns += moment.amount * kMicrosecond;
    may_go_on = moment.amount == Timeline::kMostAmount;
  });
  keep_heaviest(waits, count, &SingleWait::duration_ns);
  return waits;
}

}  // namespace pipex::pipeline
