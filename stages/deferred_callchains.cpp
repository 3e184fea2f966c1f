#include "stages/deferred_callchains.h"

namespace pipex::stages {

namespace context = formats::context;
using formats::RecordType;

DeferredCallchains::DeferredCallchains(const Parts& parts)
    : parts_(parts),
      held_({parts.budget, parts.scratch}),
      out_(parts.budget),
      charge_(parts.budget, pipeline::Owner::ordering) {}

bool DeferredCallchains::is_deferred(const pipeline::Event& event) const {
  const auto chain = event.is_sample() ? parts_.recording.layout(event).callchain(event.bytes())
                                       : formats::Words();
  return chain.size() >= 2 && chain[chain.size() - 2] == context::kUserDeferred;
}

std::optional<i32> DeferredCallchains::thread_settled_by(const pipeline::Event& event) const {
  if (event.type == RecordType::callchain_deferred) return parts_.recording.sample_id(event).tid;
  return event.type == RecordType::exit
             ? std::optional(formats::TaskRecord::decode(event.bytes()).tid)
             : std::nullopt;
}

void DeferredCallchains::on_batch(const pipeline::Batch& batch) {
  for (const auto& event : batch.events) {
    if (event.type == RecordType::payload || (held_.empty() && !is_deferred(event))) {
      out_.pass(event);
      continue;
    }
    const u64 place = held_.push(event);
    const auto tid = thread_settled_by(event);
    if (latest_maps_ && latest_maps_->time != event.time) latest_maps_.reset();
    if (tid) settling_[{*tid, place}] = latest_maps_ ? latest_maps_->first_place : place;
    if (!event.is_map()) latest_maps_.reset();
    if (event.is_map() && !latest_maps_) latest_maps_ = {place, event.time};
    release(Waiting::allowed);
  }
  charge_.set(64 * settling_.size());
  out_.send(*this);
}

void DeferredCallchains::release(Waiting waiting) {
  // These do not depend on the memory limit, so the result does not either.
  constexpr u64 kMostBytes = 256 * kMiB;
  constexpr std::size_t kMostSettling = 65536;
  const auto may_wait = [&] {
    return waiting == Waiting::allowed && held_.fits() && held_.size_in_bytes() < kMostBytes &&
           settling_.size() < kMostSettling;
  };
  const auto settled_at = [this](i32 tid) {
    const auto next = settling_.lower_bound({tid, held_.front()});
    return next != settling_.end() && next->first.first == tid ? std::optional(next->first.second)
                                                               : std::nullopt;
  };
  if (awaited_ && !settled_at(*awaited_) && may_wait()) return;
  awaited_.reset();
  while (!held_.empty()) {
    const pipeline::Event event = held_.read(held_.front(), record_);
    if (is_deferred(event)) {
      const i32 tid = parts_.recording.sample_id(event).tid;
      if (!settled_at(tid) && may_wait()) {
        awaited_ = tid;
        return;
      }
      join(event, tid, settled_at(tid));
    } else {
      out_.make(record_, event);
    }
    if (const auto tid = thread_settled_by(event)) settling_.erase({*tid, held_.front()});
    held_.pop(event);
    if (out_.is_full()) out_.send(*this);
  }
}

void DeferredCallchains::join(const pipeline::Event& sample, i32 tid,
                              std::optional<u64> settled_at) {
  const auto& layout = parts_.recording.layout(sample);
  const auto chain = layout.callchain(sample.bytes());
  std::vector<u64> joined;
  for (std::size_t i = 0; i + 2 < chain.size(); ++i) joined.push_back(chain[i]);
  if (settled_at && held_.read(*settled_at, user_part_).type == RecordType::callchain_deferred) {
    const auto user = formats::DeferredCallchainRecord::decode(user_part_);
    if (user.cookie == chain[chain.size() - 1]) {
      joined.push_back(context::kUser);
      for (std::size_t i = 0; i < user.frames.size(); ++i) joined.push_back(user.frames[i]);
    }
    for (u64 place = std::max(settling_.at({tid, *settled_at}), held_.front());
         place < *settled_at;) {
      const pipeline::Event map = held_.read(place, user_part_);
      out_.make(user_part_, map);
      place = pipeline::EventSpool::place_after(place, map);
    }
  }
  layout.replace_callchain(sample.bytes(), joined, formats::SampleLayout::Dump::kept,
                           joined_record_);
  out_.make(joined_record_, sample);
}

// The end of a round promises that no older event follows, so drop it while events are held.
void DeferredCallchains::on_round() {
  if (held_.empty()) Stage::on_round();
}

void DeferredCallchains::on_end() {
  release(Waiting::over);
  out_.send(*this);
  Stage::on_end();
}

}  // namespace pipex::stages
