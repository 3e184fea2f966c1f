#include "pipeline/tables/frame_classes.h"

#include <atomic>

#include "pipeline/io/in_order.h"

namespace pipex::pipeline {

FrameClasses::FrameClasses(const Profile& profile, FrameParts parts, WorkerPool& workers)
    : profile_(profile), parts_(with_implied(parts)), classes_(profile.frames.size()) {
  for (FrameId id = 0; parts.has_any({FramePart::line, FramePart::file}) && id < classes_.size();
       ++id) {
    const ProfileFrame frame = profile.frames[id];
    sources_.push_back(parts.has(FramePart::line)
                           ? source_texts_.intern(source_line_text(profile, frame, parts))
                           : source_texts_.intern(source_file_of(profile, frame, parts)));
  }
  classify(workers);
}

// Code without frame pointers leaves millions of stray addresses, so the workers fill one hash
// table together. Each slot ends up with the first frame of its class, in whatever order they come.
void FrameClasses::classify(WorkerPool& workers) {
  constexpr u32 kFramesInPart = 16 * kKiB, kLookAhead = 16;
  const auto count = static_cast<u32>(classes_.size());
  const u32 id_mask =
      std::bit_ceil(count + 1) - 1;  // Above the frame, a slot has bits of its hash.
  const ZeroedArray<u32> slots(u64{count} * 3 / 2 + 1);
  const auto home_of = [&](FrameId id) { return (u64{classes_[id]} * slots.size()) >> 32; };
  const auto place = [&](FrameId id) {
    const u32 own = (static_cast<u32>(classes_[id] * kHashMultiplier >> 16) & ~id_mask) | id;
    for (u64 at = home_of(id);; at = at + 1 < slots.size() ? at + 1 : 0) {
      const std::atomic_ref slot(slots[at]);
      u32 seen = slot.load(std::memory_order_relaxed);
      if (seen == 0 && slot.compare_exchange_strong(seen, own)) return at;
      if ((seen ^ own) > id_mask || key_of(seen & id_mask) != key_of(id)) continue;
      while (own < seen && !slot.compare_exchange_weak(seen, own)) {
      }
      return at;
    }
  };
  const auto for_each_part = [&](const auto& visit) {
    run_in_parallel(workers, (count + kFramesInPart - 1) / kFramesInPart, [&](std::size_t part) {
      const auto first = static_cast<u32>(part * kFramesInPart);
      visit(std::max(first, 1U), std::min(first + kFramesInPart, count));
    });
  };
  // Each frame's entry holds its hash, then its slot, and at last its class.
  for_each_part([&](FrameId first, FrameId end) {
    for (FrameId id = first; id < end; ++id)
      classes_[id] = static_cast<u32>(hash_of_key(key_of(id)) >> 32);
    for (FrameId id = first; id < end; ++id) {
      if (id + kLookAhead < end) formats::prefetch(&slots[home_of(id + kLookAhead)]);
      classes_[id] = static_cast<u32>(place(id));
    }
  });
  for_each_part([&](FrameId first, FrameId end) {
    for (FrameId id = first; id < end; ++id) classes_[id] = slots[classes_[id]] & id_mask;
  });
}

FrameClasses::Key FrameClasses::key_of(FrameId id) const {
  const ProfileFrame frame = profile_.frames[id];
  Key key{.source = sources_.empty() ? 0 : sources_[id]};
  if (parts_.has(FramePart::module)) key.module = profile_.module_of(frame).name;
  if (parts_.has(FramePart::function)) {
    key.function = frame.function;
    key.function_start = frame.function_start;
    key.is_inlined = frame.is_inlined ? 1 : 0;
    if (frame.function == 0 || parts_.has(FramePart::address)) key.offset = frame.offset;
  }
  if (parts_.has(FramePart::size) && frame.function != 0) key.size = profile_.extent_of(id).size;
  return key;
}

std::vector<std::function<u64(FrameId)>> FrameClasses::sort_keys() const {
  return {[this, ranks = profile_.texts.ranks()](FrameId id) {
            const Key key = key_of(id);
            return u64{ranks[key.module]} << 32 | ranks[key.function];
          },
          [this, ranks = source_texts_.ranks()](FrameId id) {
            const Key key = key_of(id);
            return u64{ranks[key.source]} << 32 | key.function_start;
          },
          [this](FrameId id) { return key_of(id).offset; }};
}

}  // namespace pipex::pipeline
