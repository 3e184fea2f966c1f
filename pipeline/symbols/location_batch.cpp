#include "pipeline/symbols/location_batch.h"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>

namespace pipex::pipeline {

LocationBatch::LocationBatch(Locations& locations, DsoReader& reader, MemoryBudget& budget)
    : locations_(locations),
      reader_(reader),
      most_unknown_(budget.quota(quotas::kUnnamedAddresses) / sizeof(Request)),
      charge_(budget, Owner::caches) {}

void LocationBatch::look_up() {
  if (unknown_.empty()) unknown_.reserve(most_unknown_ + kGroupSize);
  locations_.tables_.locations.find_all(keys_, [this](std::size_t index, std::optional<u32> id) {
    if (id) {
      *asked_[index].result = *id;
    } else {
      unknown_.push_back(asked_[index]);
    }
  });
  keys_.clear();
  asked_.clear();
  charge_.set(std::max<u64>(charge_.bytes(), unknown_.size() * sizeof(Request)));
  if (unknown_.size() >= most_unknown_) name_unknown();
}

bool LocationBatch::finish() {
  look_up();
  name_unknown();
  return !locations_.is_over_budget();
}

void LocationBatch::name_unknown() {
  boost::sort::pdqsort_branchless(
      unknown_.begin(), unknown_.end(), [](const Request& left, const Request& right) {
        return left.key.serial != right.key.serial ? left.key.serial < right.key.serial
                                                   : left.key.offset < right.key.offset;
      });
  std::vector<std::span<const Request>> by_dso;
  for (auto first = unknown_.begin(); first != unknown_.end();) {
    const auto end = std::find_if(first, unknown_.end(), [first](const Request& request) {
      return request.dso != first->dso;
    });
    by_dso.emplace_back(first, end);
    first = end;
  }
  // Workers stay a few DSOs ahead, and those that they are still reading come last.
  constexpr std::size_t kDsosAhead = 8;
  std::vector<std::span<const Request>> loading;
  for (std::size_t at = 0; at < by_dso.size(); ++at) {
    for (std::size_t next = at + 1; next < std::min(by_dso.size(), at + kDsosAhead); ++next)
      reader_.preload(*by_dso[next][0].dso);
    if (reader_.is_preloading(*by_dso[at][0].dso)) {
      loading.push_back(by_dso[at]);
    } else {
      name(by_dso[at]);
    }
  }
  for (const auto requests : loading) name(requests);
  unknown_.clear();
}

void LocationBatch::name(std::span<const Request> requests) {
  constexpr std::size_t kLookAhead = 8;
  Locations::Stretch stretch;
  for (std::size_t at = 0; at < requests.size() && !locations_.is_over_budget(); ++at) {
    if (at + kLookAhead < requests.size())
      locations_.tables_.locations.prefetch(requests[at + kLookAhead].key);
    const Request& request = requests[at];
    if (at > 0 && requests[at - 1].key.offset == request.key.offset) {
      *request.result = *requests[at - 1].result;
      continue;
    }
    const u64 next = at + 1 < requests.size() ? requests[at + 1].key.offset : 0;
    *request.result = locations_.in_dso_by_stretch(*request.dso, request.key.offset, next,
                                                   request.kernel, stretch);
  }
}

}  // namespace pipex::pipeline
