#include "pipeline/profile/counted_adder.h"

namespace pipex::pipeline {
namespace {
// Enough work to be worth waking a worker for.
constexpr std::size_t kEntriesForWorker = 2048, kFramesForWorker = 32 * 1024;
}  // namespace

CountedAdder::CountedAdder(ProfileBuilder& builder, WorkerPool& workers)
    : batches_{builder.batch_, builder.batch_},
      builder_(builder),
      workers_(workers),
      stack_bytes_(builder.profile_.memory_of_stacks()),
      stack_nodes_(builder.profile_.stacks.size()),
      entry_count_(builder.profile_.entries.size()) {}

void CountedAdder::add(std::span<const Counted> counted, std::span<const Frame> frames) {
  Profile& profile = builder_.profile_;
  EntryBatch& batch = batches_[filling_];
  builder_.begin_adding();
  builder_.converter_.prefetch(frames);
  for (const Counted& next : counted) {
    profile.totals[ProfileBuilder::event_of(next.owner->attr)] += next.weight;
    if (claim(*next.label)) next.label->id = profile.labels.intern(builder_.label_of(*next.owner));
    if (!next.caller_frames.empty()) batch.add_callers(next.caller_frames, next.callers->id);
    batch.add(next.label->id, *next.leaf, *next.top, next.callers->id, next.weight);
  }

  if (!workers_.has_workers() || !is_far_from_pruning()) return finish();
  if (batch.waiting_entries() < kEntriesForWorker && batch.waiting_frames() < kFramesForWorker)
    return;
  wait_for_worker();
  builder_.results_charge_.set(profile.memory_use());
  frames_with_worker_ = batch.waiting_frames();
  entries_with_worker_ = batch.waiting_entries();
  commit_ = Task(workers_, [&batch] { batch.commit(); });
  filling_ = 1 - filling_;
}

// So far that no check would prune, which is why leaving the checks out changes nothing.
bool CountedAdder::is_far_from_pruning() const {
  constexpr u64 kMostBytesPerItem = 64;
  const u64 frames = frames_with_worker_ + batches_[filling_].waiting_frames();
  const u64 entries = entries_with_worker_ + batches_[filling_].waiting_entries();
  // A hash table may double at any item.
  const u64 bytes = builder_.profile_.memory_of_names() + 2 * stack_bytes_ +
                    kMostBytesPerItem * (frames + entries) + kMiB;
  return builder_.options_.pruning.size_with_view(
             bytes, stack_nodes_ + frames, entry_count_ + entries,
             builder_.profile_.labels.size()) <= builder_.parts_.budget.quota(quotas::kProfile);
}

void CountedAdder::wait_for_worker() {
  if (entries_with_worker_ == 0) return;
  commit_.finish();
  frames_with_worker_ = entries_with_worker_ = 0;
  note_committed(batches_[1 - filling_]);
}

void CountedAdder::note_committed(const EntryBatch& batch) {
  if (builder_.options_.keeps_timeline)
    entries_.insert(entries_.end(), batch.entries().begin(), batch.entries().end());
  stack_bytes_ = builder_.profile_.memory_of_stacks();
  stack_nodes_ = builder_.profile_.stacks.size();
  entry_count_ = builder_.profile_.entries.size();
}

void CountedAdder::finish() {
  wait_for_worker();
  batches_[filling_].commit();
  note_committed(batches_[filling_]);
  const auto new_ids = builder_.keep_to_budget();
  if (!new_ids) return;
  for (u32& entry : entries_) entry = renumbered(entry, *new_ids);
  ++numbering_;
}

}  // namespace pipex::pipeline
