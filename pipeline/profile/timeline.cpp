#include "pipeline/profile/timeline.h"
#include "pipeline/profile/profile.h"

#include <algorithm>
#include <system_error>

namespace pipex::pipeline {
void Timeline::add_lasting(u64 start, u64 nanoseconds, u32 entry) {
  constexpr u64 kHour = kMostAmount * kMicrosecond, kYear = kHour * 24 * 366;
  nanoseconds = std::min(nanoseconds, kYear);
  for (u64 done = 0; done < nanoseconds; done += kHour)
    add({start + done, entry,
         static_cast<u32>((std::min(kHour, nanoseconds - done) + kMicrosecond / 2) /
                          kMicrosecond)});
}

void Timeline::store() {
  if (!file_) file_ = open_temporary_file();
  try {
    write_at(file_.get(), stored_blocks_++ * kBlockSize * sizeof(Moment),
             std::as_bytes(std::span(recent_)));
  } catch (const std::system_error& error) {
    throw std::system_error(
        error.code(),
        "the times of the samples need a temporary file; set TMPDIR to a directory with room");
  }
  recent_.clear();
}

void Timeline::load(u64 block, std::vector<Moment>& moments) const {
  moments.resize(kBlockSize);
  read_at(file_.get(), block * kBlockSize * sizeof(Moment),
          std::as_writable_bytes(std::span(moments)));
}

void Timeline::renumber(const std::vector<u32>& new_ids) {
  bins.renumber(new_ids);
  std::vector<Moment> moments;
  const auto is_final = [](const Moment& moment) { return moment.entry >= kFirstHandedOverEntry; };
  for (u64 block = final_blocks_; block < stored_blocks_; ++block) {
    load(block, moments);
    for (auto& moment : moments) moment.entry = renumbered(moment.entry, new_ids);
    write_at(file_.get(), block * kBlockSize * sizeof(Moment), std::as_bytes(std::span(moments)));
    if (block == final_blocks_ && std::ranges::all_of(moments, is_final)) ++final_blocks_;
  }
  for (auto& moment : recent_) moment.entry = renumbered(moment.entry, new_ids);
}

void Timeline::for_each_block(const std::function<void(std::span<const Moment>)>& visit) const {
  std::vector<Moment> moments;
  for (u64 block = 0; block <= stored_blocks_; ++block) {
    if (block < stored_blocks_) {
      load(block, moments);
    } else {
      moments = recent_;
    }
    std::erase_if(moments, [](const Moment& moment) { return moment.entry == kLeftOutEntry; });
    visit(moments);
  }
}
}  // namespace pipex::pipeline
