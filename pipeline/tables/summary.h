#pragma once

#include "pipeline/tables/spikes.h"

namespace pipex::pipeline {

// The main facts of one event of a profile, by short names. Shares are percent of all its samples.
struct Summary {
  static constexpr Details kDetails = Spike::kDetails;
  static constexpr std::size_t kMostRows = 10;

  struct Function {
    std::string name, module;
    double self = 0, total = 0;
    bool is_own = false;  // It is the program's, and not a system library's or the kernel's.
  };
  // Functions that call each other in turn, with no other callee that matters.
  struct Path {
    std::size_t depth = 0;
    std::vector<std::string> functions;
    double total = 0;
  };

  Summary(const Profile& profile, const TimeBins& bins, const EventChoice& events);

  ProfileEvent event;
  Weight whole;
  u64 elapsed_ns = 0;
  Quality quality;
  double selected = 0, unnamed = 0;
  double unsampled = 0;  // Time between context switches, for which there is no sample.
  bool lacks_python_names = false;
  std::vector<std::string> commands;        // The heaviest first, as in the next two.
  std::vector<Function> by_self, by_total;  // The second is empty with no callers.
  std::vector<Path> paths;                  // Through own functions, in a tree's order.
  std::vector<Spike> spikes;
  std::array<double, kStateNames.size()> states = {};  // By ThreadState.
};

}  // namespace pipex::pipeline
