#include "pipeline/profile/timeline.h"

#include <algorithm>

namespace pipex::pipeline {
void Timeline::store() {
  if (!file_) file_ = open_temporary_file();
  write_at(file_.get(), stored_blocks_++ * kBlockSize * sizeof(Moment),
           std::as_bytes(std::span(recent_)));
  recent_.clear();
}

std::vector<Timeline::Moment> Timeline::load(u64 block) const {
  std::vector<Moment> moments(kBlockSize);
  read_at(file_.get(), block * kBlockSize * sizeof(Moment),
          std::as_writable_bytes(std::span(moments)));
  return moments;
}

void Timeline::renumber(const std::vector<u32>& new_ids) {
  for (u64 block = 0; block < stored_blocks_; ++block) {
    auto moments = load(block);
    for (auto& moment : moments) moment.entry = new_ids[moment.entry];
    write_at(file_.get(), block * kBlockSize * sizeof(Moment), std::as_bytes(std::span(moments)));
  }
  for (auto& moment : recent_) moment.entry = new_ids[moment.entry];
}

void Timeline::for_each(const std::function<void(const Moment&)>& visit) const {
  for (u64 block = 0; block < stored_blocks_; ++block) std::ranges::for_each(load(block), visit);
  std::ranges::for_each(recent_, visit);
}
}  // namespace pipex::pipeline
