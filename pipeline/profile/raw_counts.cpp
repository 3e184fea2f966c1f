#include "pipeline/profile/raw_counts.h"

namespace pipex::pipeline {

RawCounts::RawCounts(MemoryBudget& budget, WorkerPool& workers, const Options& options)
    : workers_(workers),
      options_(options),
      charge_(budget, Owner::caches),
      most_pinned_bytes_(budget.quota(quotas::kUncountedSamples)) {}

u32 RawCounts::source_of(const ProfileBuilder::SampleOwner& owner, CpuMode mode,
                         const AddressSpace& user_maps, const Machine& machine) {
  const StringId comm = comms_.intern(owner.comm);
  const u32 source =
      source_numbers_.intern({user_maps.stamp(), machine.kernel_stamp(), comm, owner.pid, owner.tid,
                              owner.cpu, owner.attr, static_cast<u16>(mode)});
  if (source < sources.size()) return source;
  task_.finish();
  sources.push_back({owner, mode, user_maps, machine.kernel_image, machine.kernel_modules});
  sources.back().owner.comm = comms_[comm];
  sources.back().no_callers = intern_callers({0, source, 0, 0}, {});
  return source;
}

u32 RawCounts::intern_callers(CallersKey key, formats::Words chain) {
  // Chains whose hashes collide take the next hashes.
  for (;; ++key.hash) {
    const u32 known = callers.size();
    const u32 id = callers.intern(key, {static_cast<u32>(words.size()), {}});
    if (id == known) {
      for (std::size_t i = 0; i < chain.size(); ++i) words.push_back(chain[i]);
      return id;
    }
    if (std::ranges::equal(words_of(id).bytes(), chain.bytes())) return id;
  }
}

void RawCounts::pin(Chunk& chunk) {
  if (std::ranges::find(filling_.chunks, &chunk, &ChunkRef::get) != filling_.chunks.end()) return;
  if (pinned_bytes_ >= most_pinned_bytes_) hand_over();
  pinned_bytes_ += chunk.footprint();
  filling_.chunks.push_back(chunk.shared_from_this());
}

void RawCounts::sum_callers(Pending& pending, std::size_t first, std::size_t count) {
  constexpr std::size_t kLookAhead = 8;
  const auto wanted = std::span(pending.callers).subspan(first, count);
  const auto chains = std::span(pending.chains).subspan(first);
  for (std::size_t i = 0; i < count; ++i) {
    if (i + kLookAhead < chains.size()) formats::prefetch_all(chains[i + kLookAhead].words.bytes());
    wanted[i].hash = hash_of_words(chains[i].words, 0);
  }
  u32 next_new = callers.size();
  ids_.resize(count);
  callers.intern_all(wanted, ids_);
  for (std::size_t i = 0; i < count; ++i) {
    u32& first_word = callers.value(ids_[i]).first_word;
    if (ids_[i] != next_new) {
      formats::prefetch(&words[first_word]);
      continue;
    }
    ++next_new;
    const Bytes chain = chains[i].words.bytes();
    first_word = static_cast<u32>(words.size());
    words.resize(words.size() + chain.size() / 8);
    std::memcpy(&words[first_word], chain.data(), chain.size());
  }
  for (std::size_t i = 0; i < count; ++i) {
    const Bytes chain = chains[i].words.bytes();
    const bool is_same =
        std::memcmp(&words[callers.value(ids_[i]).first_word], chain.data(), chain.size()) == 0;
    pending.keys[chains[i].sample].callers =
        is_same ? ids_[i] : intern_callers(wanted[i], chains[i].words);
  }
}

void RawCounts::sum(Pending& pending) {
  constexpr std::size_t kAtOnce = 256;  // What one step fetches is still at hand for the next.
  for (std::size_t first = 0; first < pending.callers.size(); first += kAtOnce)
    sum_callers(pending, first, std::min(kAtOnce, pending.callers.size() - first));
  for (std::size_t first = 0; first < pending.keys.size(); first += kAtOnce) {
    ids_.resize(std::min(kAtOnce, pending.keys.size() - first));
    const auto samples = std::span(pending.samples).subspan(first);
    keys.intern_all(std::span(pending.keys).subspan(first, ids_.size()), ids_);
    TimeSpan covered = times;
    for (std::size_t i = 0; i < ids_.size(); ++i) {
      keys.value(ids_[i]) += {1, samples[i].period};
      covered.cover({samples[i].time, samples[i].time});
    }
    times = covered;
    for (std::size_t i = 0; options_.keeps_moments && i < ids_.size(); ++i)
      moments.push_back({samples[i].time, ids_[i]});
    if (options_.keeps_time_spans) time_spans.resize(keys.size());
    for (std::size_t i = 0; options_.keeps_time_spans && i < ids_.size(); ++i)
      time_spans[ids_[i]].cover({samples[i].time, samples[i].time});
  }
  pending.keys.clear();
  pending.samples.clear();
  pending.callers.clear();
  pending.chains.clear();
  pending.chunks.clear();
  // The unused end of a vector was never touched, so it is not resident.
  charge_.set(std::max(charge_.bytes(), size_in_bytes()));
}

void RawCounts::hand_over() {
  task_.finish();
  if (ends_at_checkpoint_) checked_size_ = summed_size_;
  ends_at_checkpoint_ = false;
  std::swap(filling_, summing_);
  pinned_bytes_ = 0;
  task_ = Task(workers_, [this] {
    sum(summing_);
    summed_size_ = size_in_bytes();
  });
  if (!workers_.has_workers()) task_.finish();
}

u64 RawCounts::checkpoint() {
  hand_over();
  ends_at_checkpoint_ = true;
  return checked_size_;
}

void RawCounts::commit() {
  task_.finish();
  sum(filling_);
  pinned_bytes_ = 0;
}

u64 RawCounts::size_in_bytes() const {
  // With the slots of the hash tables, and with what naming keeps for each address.
  constexpr u64 kSlotBytes = 8, kLocationBytes = sizeof(LocationId), kRepeatBytes = 8;
  return sources.size() * (sizeof(Source) + sizeof(SourceKey) + kSlotBytes + 64) +
         callers.size() * (sizeof(CallersKey) + sizeof(CallersValue) + kSlotBytes) +
         words.size() * (sizeof(u64) + kLocationBytes + kRepeatBytes) +
         keys.size() * (sizeof(Key) + sizeof(Weight) + kSlotBytes + kLocationBytes) +
         moments.size() * sizeof(Moment) + time_spans.size() * sizeof(TimeSpan);
}

void RawCounts::clear() {
  checked_size_ = summed_size_ = 0;
  sources.clear();
  callers.clear();
  words.clear();
  keys.clear();
  times = {};
  moments.clear();
  time_spans.clear();
  comms_ = StringPool();
  source_numbers_.clear();
}

void RawCounts::release_memory() {
  clear();
  callers = {};
  words = std::vector<u64>();
  keys = {};
  moments = std::vector<Moment>();
  time_spans = std::vector<TimeSpan>();
  charge_.set(0);
}

}  // namespace pipex::pipeline
