#include "pipeline/store/stack_dictionary.h"

#include <fmt/core.h>

#include <boost/unordered/unordered_flat_set.hpp>

namespace pipex::pipeline {

bool StackDictionary::fetch(std::span<const u64> ids) {
  // With its frames, and once more in the reply.
  constexpr u64 kUsualBytesPerStack = 4 * kKiB;
  const bool is_full = charge_.bytes() > quota_ / 2;
  if (is_full) {
    stacks_ = {};
    frame_places_ = {};
    frames_ = std::vector<schema::Frame>();
    charge_.set(0);
  }
  boost::unordered_flat_set<u64> missing;
  for (std::size_t at = 0; at < ids.size() && missing.size() <= quota_ / 2 / kUsualBytesPerStack;
       ++at) {
    if (ids[at] >= schema::kFirstId && !stacks_.contains(ids[at])) missing.insert(ids[at]);
  }
  fetch_stacks(std::vector(missing.begin(), missing.end()));
  return is_full;
}

// A row comes twice if two hosts have inserted it at once, until the server merges them.
void StackDictionary::fetch_rows(schema::Table table, std::span<const u64> ids,
                                 const std::function<bool(u64, formats::RowReader&)>& take_if_new) {
  constexpr std::size_t kIdsInQuery = 20'000;
  for (std::size_t first = 0; first < ids.size(); first += kIdsInQuery) {
    const auto some = ids.subspan(first, std::min(kIdsInQuery, ids.size() - first));
    std::size_t found = 0;
    connection_.select_rows(
        fmt::format("SELECT * FROM {} WHERE id IN {}", connection_.table(table), sql_set(some)),
        [&](formats::RowReader& row) {
          u64 id = 0;
          row.read(id);
          found += take_if_new(id, row) ? 1 : 0;
        });
    if (found != some.size())
      connection_.fail(fmt::format("the table {} lacks rows that the windows need",
                                   schema::kTables[table].name));
  }
}

void StackDictionary::fetch_stacks(std::span<const u64> ids) {
  std::vector<u64> new_frames;
  fetch_rows(schema::kStacks, ids, [&](u64 id, formats::RowReader& row) {
    schema::Stack stack;
    u64 hash = 0;
    row.read(hash);
    stack.read(row);
    if (stacks_.contains(id)) return false;
    for (u64& frame : stack.frames) {
      const auto [place, is_new] = frame_places_.try_emplace(frame, frame_places_.size());
      if (is_new) new_frames.push_back(frame);
      frame = place->second;
    }
    charge_.add(2 * sizeof(stack) + vector_bytes(stack.frames) + stack.sample_labels.size());
    stacks_.emplace(id, std::move(stack));
    return true;
  });
  std::vector<bool> is_fetched(frame_places_.size());
  frames_.resize(frame_places_.size());
  fetch_rows(schema::kFrames, new_frames, [&](u64 id, formats::RowReader& row) {
    schema::Frame frame;
    frame.read(row);
    const auto place = frame_places_.find(id);
    if (place == frame_places_.end() || is_fetched[place->second]) return false;
    is_fetched[place->second] = true;
    charge_.add(3 * sizeof(frame) + frame.function.size() + frame.symbol.size() +
                frame.defining_file.size() + frame.file.size() + frame.module.size());
    frames_[place->second] = std::move(frame);
    return true;
  });
}

}  // namespace pipex::pipeline
