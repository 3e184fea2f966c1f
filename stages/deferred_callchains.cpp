#include "stages/deferred_callchains.h"

#include <algorithm>

namespace pipex::stages {
namespace context = formats::context;
using formats::RecordType;

DeferredCallchains::DeferredCallchains(const Parts& parts)
    : parts_(parts), out_(parts.budget), charge_(parts.budget, pipeline::Owner::ordering) {}

bool DeferredCallchains::is_deferred(const pipeline::Event& sample) const {
  const auto chain = parts_.recording.layout(sample).callchain(sample.bytes());
  return chain.size() >= 2 && chain[chain.size() - 2] == context::kUserDeferred;
}

void DeferredCallchains::on_batch(const pipeline::Batch& batch) {
  if (!parts_.recording.defers_callchains()) return Stage::on_batch(batch);
  for (const auto& event : batch.events) take(event);
  if (charge_.bytes() > parts_.budget.share(pipeline::shares::kDeferredSamples)) release_all();
  out_.send(*this);
}

void DeferredCallchains::take(const pipeline::Event& event) {
  if (event.is_sample() && is_deferred(event)) {
    held_[parts_.recording.sample_id(event).tid].push_back(
        {event, {event.bytes().begin(), event.bytes().end()}});
    return charge_.add(event.size + 2 * sizeof(Held));
  }
  if (event.type == RecordType::callchain_deferred)
    release(parts_.recording.sample_id(event).tid,
            formats::DeferredCallchainRecord::decode(event.bytes()));
  if (event.type == RecordType::exit) release(formats::TaskRecord::decode(event.bytes()).tid, {});
  out_.pass(event);
}

void DeferredCallchains::release(i32 tid, const formats::DeferredCallchainRecord& user_part) {
  const auto waiting = held_.extract(tid);
  if (waiting.empty()) return;
  std::vector<u64> joined;
  Buffer record;
  for (const Held& held : waiting.mapped()) {
    const auto& layout = parts_.recording.layout(held.event);
    const auto chain = layout.callchain(held.record);
    joined.clear();
    for (std::size_t i = 0; i + 2 < chain.size(); ++i) joined.push_back(chain[i]);
    if (chain[chain.size() - 1] == user_part.cookie) {
      joined.push_back(context::kUser);
      for (std::size_t i = 0; i < user_part.frames.size(); ++i)
        joined.push_back(user_part.frames[i]);
    }
    layout.replace_callchain(held.record, joined, formats::SampleLayout::Dump::kept, record);
    out_.make(record, held.event);
    if (out_.is_full()) out_.send(*this);
    charge_.set(charge_.bytes() - held.record.size() - 2 * sizeof(Held));
  }
}

void DeferredCallchains::release_all() {
  while (!held_.empty()) release(held_.begin()->first, {});
}

void DeferredCallchains::on_end() {
  release_all();
  out_.send(*this);
  Stage::on_end();
}
}  // namespace pipex::stages
