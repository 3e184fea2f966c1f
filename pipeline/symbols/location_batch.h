#pragma once

#include <vector>

#include "pipeline/symbols/locations.h"

namespace pipex::pipeline {

// Resolves many addresses at once. Known ones are looked up side by side, and new ones are named
// in the order of their DSOs and offsets, so that each table is loaded once and read front to back.
class LocationBatch {
 public:
  LocationBatch(Locations& locations, DsoReader& reader, MemoryBudget& budget);

  // `result` is set by `finish` at the latest, and the DSOs must live until then. `kernel` is as
  // for DsoReader::symbol_at.
  void add(Dso& dso, u64 offset, Dso* kernel, LocationId& result) {
    keys_.push_back({dso.serial, offset});
    asked_.push_back({keys_.back(), &dso, kernel, &result});
    if (keys_.size() == kGroupSize) look_up();
  }
  // Returns false if some results are not set, because the locations outgrew their quota.
  bool finish();

 private:
  static constexpr std::size_t kGroupSize = 256;
  struct Request {
    Locations::Key key;
    Dso *dso, *kernel;
    LocationId* result;
  };
  void look_up();
  void name_unknown();
  void name(std::span<const Request> requests);

  Locations& locations_;
  DsoReader& reader_;
  std::size_t most_unknown_;
  std::vector<Locations::Key> keys_;
  std::vector<Request> asked_, unknown_;
  Charge charge_;
};

}  // namespace pipex::pipeline
