#pragma once

#include "pipeline/profile/raw_counts.h"
#include "pipeline/profile/selection.h"
#include "pipeline/symbols/location_batch.h"

namespace pipex::pipeline {

// Names each key of the raw counts once, and adds it to a profile with the weight of all its
// samples. The profile is the one that the samples would have made one by one.
class RawNamer {
 public:
  struct Parts {
    Locations& locations;
    DsoReader& reader;
    MemoryBudget& budget;
    WorkerPool& workers;
  };

  // Stacks are cut to `most_frames`. All that is given must outlive the namer.
  RawNamer(const Parts& parts, RawCounts& counts, const Selection& selection,
           std::size_t most_frames);

  // Looks up the addresses that are new, while their files are still as they were.
  void resolve();
  // Moves all the counts to the builder, and adds the selected ones to `tally`.
  void move_to(ProfileBuilder& builder, SampleCounts& tally);

 private:
  struct Place {
    Dso *dso = nullptr, *kernel = nullptr;  // Null if it is unmapped.
    u64 offset = 0;
  };
  struct Staged {
    u32 key, first_frame, first_caller, end;  // In `frames_`.
  };

  struct CallerKey {
    u64 address, source_and_kind;
  };
  struct Repeat {
    u32 place, first_place;  // Among the words.
  };

  static Place place_of(const RawCounts::Source& source, const Frame& frame);
  template <class Visit>
  void for_each_frame(u32 callers, Visit visit) const;
  void ask(const RawCounts::Source& source, const Frame& frame, LocationId& result);
  void ask_for_callers(u32 callers);
  void add_frame(const RawCounts::Source& source, Frame frame, LocationId resolved);
  bool stage(u32 key, CountedAdder& adder);
  void add_staged(CountedAdder& adder, SampleCounts& tally);
  void add_moments(CountedAdder& adder) const;

  Locations& locations_;
  WorkerPool& workers_;
  RawCounts& counts_;
  const Selection& selection_;
  std::size_t most_frames_;
  LocationBatch batch_;

  // What `resolve` has found. If the locations outgrow their quota, each is found when it is used.
  std::vector<LocationId> key_locations_, word_locations_;
  u32 resolved_callers_ = 0;
  // Most callers are those of a recent stack, and need only a copy of its answer.
  RecentCache<CallerKey, u32> asked_callers_{64 * kKiB};
  std::vector<Repeat> repeats_;
  bool are_locations_good_ = true;

  std::vector<Frame> frames_;
  std::vector<Staged> staged_;
  std::vector<CountedAdder::Counted> counted_;
  std::vector<u32> left_out_keys_;
};

}  // namespace pipex::pipeline
