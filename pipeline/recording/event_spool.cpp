#include "pipeline/recording/event_spool.h"

#include <algorithm>
#include <utility>

namespace pipex::pipeline {

u64 EventSpool::push(const Event& event) {
  constexpr std::size_t kBlockSize = 128 * kKiB;
  if (open_.size() >= kBlockSize) {
    const u64 start = end_ - open_.size();
    blocks_.emplace_back(start, storage_, std::move(open_));
    open_ = Buffer();
    fits_ = size_in_bytes() <= storage_.budget.quota(quotas::kDeferredSamples) ||
            blocks_.back().bytes.spill();
  }
  const Bytes header = std::as_bytes(std::span(&event, 1));
  open_.insert(open_.end(), header.begin(), header.end());
  open_.insert(open_.end(), event.bytes().begin(), event.bytes().end());
  charge_.set(open_.capacity());
  return std::exchange(end_, place_after(end_, event));
}

Event EventSpool::read(u64 place, Buffer& record) const {
  Buffer room;
  const auto view = [&](u64 at, std::size_t size) -> Bytes {
    const u64 open_start = end_ - open_.size();
    if (place >= open_start) return Bytes(open_).subspan(at - open_start, size);
    const Block& block = *std::prev(std::ranges::upper_bound(blocks_, place, {}, &Block::start));
    return block.bytes.view(at - block.start, size, room);
  };
  auto event = formats::load<Event>(view(place, sizeof(Event)).data());
  const Bytes bytes = view(place + sizeof(Event), event.size);
  record.assign(bytes.begin(), bytes.end());
  event.data = record.data();
  event.chunk = nullptr;
  return event;
}

void EventSpool::pop(const Event& front) {
  front_ = place_after(front_, front);
  if (!blocks_.empty() && front_ >= blocks_.front().start + blocks_.front().bytes.size())
    blocks_.pop_front();
  if (empty()) open_.clear();
  fits_ = fits_ || size_in_bytes() <= storage_.budget.quota(quotas::kDeferredSamples);
}

}  // namespace pipex::pipeline
