#include "pipeline/tables/bursts.h"

#include <algorithm>

#include "pipeline/core/backwards.h"

namespace pipex::pipeline {

BurstFinder::BurstFinder(const Profile& profile, const ShortFunctions& functions)
    : nodes_{{0, 0}}, totals_(functions.size()), searches_(functions.size()) {
  InternTable<Node> numbers;
  std::vector<u32> stack_nodes(profile.stacks.size());
  for (StackId id = 1; id < stack_nodes.size(); ++id) {
    const Node node{stack_nodes[profile.stacks[id].caller], functions.of(profile.stacks[id].frame)};
    if (const auto known = numbers.find(node)) {
      stack_nodes[id] = *known + 1;
    } else if (calls(node.caller, node.function)) {
      stack_nodes[id] = node.caller;
    } else {
      stack_nodes[id] = numbers.intern(node) + 1;
      nodes_.push_back(node);
    }
  }
  entry_nodes_.reserve(profile.entries.size());
  for (u32 id = 0; id < profile.entries.size(); ++id) {
    const ProfileEntry entry = without_kernel_frames_of_wait(profile, profile.entries[id]);
    entry_nodes_.push_back(stack_nodes[entry.stack]);
  }
  node_weights_.resize(nodes_.size());
  is_summed_.resize(nodes_.size());
  is_summed_[0] = true;
}

bool BurstFinder::calls(u32 node, u32 function) const {
  while (node != 0 && nodes_[node].function != function) node = nodes_[node].caller;
  return node != 0;
}

std::vector<u32> BurstFinder::functions_of(u32 entry) const {
  std::vector<u32> functions;
  for (u32 node = entry_nodes_[entry]; node != 0; node = nodes_[node].caller)
    functions.push_back(nodes_[node].function);
  std::ranges::reverse(functions);
  return functions;
}

// Each node is visited once, however many of the stacks it is in.
void BurstFinder::sum(std::span<const Part> parts) {
  summed_nodes_.clear();
  summed_functions_.clear();
  for (const Part& part : parts) {
    node_weights_[entry_nodes_[part.entry]] += part.weight;
    const auto known = static_cast<std::ptrdiff_t>(summed_nodes_.size());
    for (u32 node = entry_nodes_[part.entry]; !is_summed_[node]; node = nodes_[node].caller) {
      is_summed_[node] = true;
      summed_nodes_.push_back(node);
    }
    std::reverse(summed_nodes_.begin() + known, summed_nodes_.end());
  }
  for (const u32 node : backwards(summed_nodes_)) {
    const auto [caller, function] = nodes_[node];
    const double weight = std::exchange(node_weights_[node], 0);
    is_summed_[node] = false;
    node_weights_[caller] += weight;
    if (totals_[function] == 0 && weight > 0) summed_functions_.push_back(function);
    totals_[function] += weight;
  }
}

std::vector<Burst> BurstFinder::bursts_in(std::span<const Part> parts, double busy,
                                          double least_excess) {
  // A burst ends when this many bins at the threshold would be needed to make up for a dip.
  constexpr double kLongestDip = 4;
  const double bins = parts.back().bin - parts.front().bin + 1;
  double whole = 0;
  for (const Part& part : parts) whole += part.weight;
  // A thread that is mostly idle, or that shares its CPU, never gets as far as a busy one.
  const double least_rise = std::min(busy, whole / bins) / 4;
  std::vector<u32> searched;
  for_each_total(parts, [&](u32 function, double weight) {
    searches_[function] = {.mean = weight / bins};
    searched.push_back(function);
  });

  std::vector<Burst> bursts;
  const auto finish = [&](Search& search) {
    search.best.usual = search.mean * (search.best.end - search.best.first);
    if (search.best.excess() >= least_excess) bursts.push_back(search.best);
    search = {.mean = search.mean};
  };
  const auto add = [&](u32 bin, u32 function, double weight) {
    Search& search = searches_[function];
    const double threshold = search.mean + std::max(search.mean, least_rise);
    if (search.best_score > 0) {
      search.score -= threshold * (bin - search.last - 1);
      if (search.score <= 0 || search.best_score - search.score > kLongestDip * threshold)
        finish(search);
    }
    if (search.best_score == 0 && weight <= threshold) return;
    if (search.best_score == 0) search.best = {function, bin};
    search.last = bin;
    search.score += weight - threshold;
    search.weight += weight;
    if (search.score <= search.best_score) return;
    search.best_score = search.score;
    search.best.end = bin + 1;
    search.best.weight = search.weight;
  };
  for (auto first = parts.begin(), end = first; first != parts.end(); first = end) {
    while (end != parts.end() && end->bin == first->bin) ++end;
    for_each_total({first, end},
                   [&](u32 function, double weight) { add(first->bin, function, weight); });
  }
  for (const u32 function : searched) finish(searches_[function]);
  return bursts;
}

}  // namespace pipex::pipeline
