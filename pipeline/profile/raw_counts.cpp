#include "pipeline/profile/raw_counts.h"

namespace pipex::pipeline {

RawCounts::RawCounts(MemoryBudget& budget, const Options& options)
    : options_(options), charge_(budget, Owner::caches) {}

u32 RawCounts::source_of(const ProfileBuilder::SampleOwner& owner, CpuMode mode,
                         const AddressSpace& user_maps, const Machine& machine) {
  const StringId comm = comms_.intern(owner.comm);
  const u32 source =
      source_numbers_.intern({user_maps.stamp(), machine.kernel_stamp(), comm, owner.pid, owner.tid,
                              owner.cpu, owner.attr, static_cast<u16>(mode)});
  if (source < sources.size()) return source;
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

void RawCounts::commit_callers() {
  u32 next_new = callers.size();
  ids_.resize(waiting_callers_.size());
  callers.intern_all(waiting_callers_, ids_);
  for (std::size_t i = 0; i < ids_.size(); ++i) {
    u32& first_word = callers.value(ids_[i]).first_word;
    if (ids_[i] != next_new) {
      formats::prefetch(&words[first_word]);
      continue;
    }
    ++next_new;
    const Bytes chain = waiting_chains_[i].words.bytes();
    first_word = static_cast<u32>(words.size());
    words.resize(words.size() + chain.size() / 8);
    std::memcpy(&words[first_word], chain.data(), chain.size());
  }
  for (std::size_t i = 0; i < ids_.size(); ++i) {
    const WaitingChain& chain = waiting_chains_[i];
    const bool is_same = std::memcmp(&words[callers.value(ids_[i]).first_word],
                                     chain.words.bytes().data(), chain.words.bytes().size()) == 0;
    waiting_keys_[chain.sample].callers =
        is_same ? ids_[i] : intern_callers(waiting_callers_[i], chain.words);
  }
  waiting_callers_.clear();
  waiting_chains_.clear();
}

void RawCounts::commit() {
  if (waiting_.empty()) return;
  if (!waiting_callers_.empty()) commit_callers();
  ids_.resize(waiting_keys_.size());
  keys.intern_all(waiting_keys_, ids_);
  TimeSpan covered = times;
  for (std::size_t i = 0; i < ids_.size(); ++i) {
    keys.value(ids_[i]) += {1, waiting_[i].period};
    covered.cover({waiting_[i].time, waiting_[i].time});
  }
  times = covered;
  for (std::size_t i = 0; options_.keeps_moments && i < ids_.size(); ++i)
    moments.push_back({waiting_[i].time, ids_[i]});
  if (options_.keeps_time_spans) time_spans.resize(keys.size());
  for (std::size_t i = 0; options_.keeps_time_spans && i < ids_.size(); ++i)
    time_spans[ids_[i]].cover({waiting_[i].time, waiting_[i].time});
  waiting_keys_.clear();
  waiting_.clear();
  // The unused end of a vector was never touched, so it is not resident.
  charge_.set(std::max(charge_.bytes(), size_in_bytes()));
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
