#include "pipeline/profile/timeline.h"

#include <algorithm>

namespace pipex::pipeline {
void Timeline::store() {
  if (!file_) file_ = open_temporary_file();
  write_at(file_.get(), stored_blocks_++ * kBlockSize * sizeof(Moment),
           std::as_bytes(std::span(recent_)));
  recent_.clear();
}

void Timeline::load(u64 block, std::vector<Moment>& moments) const {
  moments.resize(kBlockSize);
  read_at(file_.get(), block * kBlockSize * sizeof(Moment),
          std::as_writable_bytes(std::span(moments)));
}

void Timeline::renumber(const std::vector<u32>& new_ids) {
  std::vector<Moment> moments;
  for (u64 block = 0; block < stored_blocks_; ++block) {
    load(block, moments);
    for (auto& moment : moments) moment.entry = new_ids[moment.entry];
    write_at(file_.get(), block * kBlockSize * sizeof(Moment), std::as_bytes(std::span(moments)));
  }
  for (auto& moment : recent_) moment.entry = new_ids[moment.entry];
}

void Timeline::for_each_block(const std::function<void(std::span<const Moment>)>& visit) const {
  std::vector<Moment> moments;
  for (u64 block = 0; block < stored_blocks_; ++block) {
    load(block, moments);
    visit(moments);
  }
  visit(recent_);
}
}  // namespace pipex::pipeline
