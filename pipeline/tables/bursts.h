#pragma once

#include <span>

#include "pipeline/tables/short_functions.h"

namespace pipex::pipeline {

// A run of time bins in which a function weighs clearly more than its mean.
struct Burst {
  double excess() const { return weight - usual; }

  u32 function = 0;
  u32 first = 0, end = 0;
  double weight = 0, usual = 0;  // The second is what the mean gives for so many bins.
};

// Finds the bursts of all functions, with their callees, in one pass over the bins.
class BurstFinder {
 public:
  struct Part {
    u32 bin, entry;
    float weight;
  };

  BurstFinder(const Profile& profile, const ShortFunctions& functions);

  // `parts` are in the order of their bins. `busy` is what a busy thread weighs in one bin.
  std::vector<Burst> bursts_in(std::span<const Part> parts, double busy, double least_excess);
  // Calls visit(function, weight) for the functions in the parts' stacks. Recursion counts once.
  template <class Visit>
  void for_each_total(std::span<const Part> parts, Visit visit) {
    sum(parts);
    for (const u32 function : summed_functions_)
      visit(function, std::exchange(totals_[function], 0));
  }
  // The root first, and each function once.
  std::vector<u32> functions_of(u32 entry) const;
  bool has_function(u32 entry, u32 function) const { return calls(entry_nodes_[entry], function); }

 private:
  struct Node {
    u32 caller, function;
  };
  // The best run of bins so far, as Kadane's algorithm finds it.
  struct Search {
    double mean = 0, score = 0, best_score = 0, weight = 0;
    u32 last = 0;
    Burst best = {};
  };

  bool calls(u32 node, u32 function) const;
  void sum(std::span<const Part> parts);

  std::vector<Node> nodes_;  // A tree of functions, whose root is zero.
  std::vector<u32> entry_nodes_;
  std::vector<double> node_weights_, totals_;
  std::vector<bool> is_summed_;
  std::vector<u32> summed_nodes_, summed_functions_;
  std::vector<Search> searches_;  // By function.
};

}  // namespace pipex::pipeline
