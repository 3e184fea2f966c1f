#include "pipeline/core/memory_budget.h"

#include <fmt/core.h>
#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <memory>

namespace pipex::pipeline {
namespace {
// Set aside for code, stacks and small buffers, and for what the allocator wastes.
constexpr u64 kProgramReserve = 10 * kMiB;
constexpr Quota kAllocatorReserve{3.125}, kUntrimmedHeap{1, 8 * kMiB};
constexpr u64 kIdleResidentSize = 7 * kMiB;  // The part of the reserve that is always in use.

u64 resident_size() {
  u64 total_pages = 0;
  u64 resident_pages = 0;
  std::ifstream("/proc/self/statm") >> total_pages >> resident_pages;
  return resident_pages * static_cast<u64>(::sysconf(_SC_PAGESIZE));
}
}  // namespace

std::string_view owner_name(Owner owner) {
  constexpr std::array<std::string_view, kOwnerCount> kNames{
      "input", "ordering", "processes", "DSOs", "caches", "results", "output"};
  return kNames[static_cast<std::size_t>(owner)];
}

MemoryBudget::MemoryBudget(u64 limit)
    : limit_(std::max(limit, kLeastLimit)),
      usable_(limit_ - kProgramReserve - kAllocatorReserve.of(limit_)) {}

u64 MemoryBudget::default_limit(const Cgroup& cgroup) {
  return std::clamp(cgroup.memory_limit() / 2, kLeastLimit, kGiB);
}

MemoryBudget::Evictor::Evictor(MemoryBudget& budget, Evict evict) : budget_(budget) {
  const std::lock_guard lock(budget_.evictors_mutex_);
  place_ = budget_.evictors_.insert(budget_.evictors_.end(), std::move(evict));
}

MemoryBudget::Evictor::~Evictor() {
  const std::lock_guard lock(budget_.evictors_mutex_);
  budget_.evictors_.erase(place_);
}

u64 MemoryBudget::charged() const {
  u64 total = 0;
  for (const auto& bytes : used_) total += bytes.load(std::memory_order_relaxed);
  return total;
}

u64 MemoryBudget::available() const { return usable_ - std::min(usable_, charged() + uncharged_); }

u64 MemoryBudget::limit_for(Quota part, u64 bytes) const {
  const double usable = static_cast<double>(bytes) * 100 / part.percent;
  const auto limit =
      static_cast<u64>((usable + kProgramReserve) * 100 / (100 - kAllocatorReserve.percent));
  return formats::align_up(std::max(limit, limit_) + 1, 8 * kMiB);
}

std::string MemoryBudget::advice(Quota part, u64 bytes) const {
  return fmt::format("a --memory-limit of {} MiB; raise it to {}M", limit_ / kMiB,
                     limit_for(part, bytes) / kMiB);
}

void MemoryBudget::adjust(Owner owner, u64 from, u64 to) {
  const auto index = static_cast<std::size_t>(owner);
  const u64 now = used_[index].fetch_add(to - from, std::memory_order_relaxed) + (to - from);
  if (now > peak_[index].load(std::memory_order_relaxed))
    peak_[index].store(now, std::memory_order_relaxed);
}

bool MemoryBudget::make_room(u64 bytes) {
  if (available() >= bytes) return true;
  const std::lock_guard lock(evictors_mutex_);
  if (is_evicting_) return false;  // What an evictor does may ask for room in turn.
  is_evicting_ = true;
  const std::shared_ptr<void> done(nullptr, [this](void*) { is_evicting_ = false; });
  for (const Evict& evict : evictors_) {
    if (available() < bytes) evict(bytes);
  }
  return available() >= bytes;
}

void MemoryBudget::enforce_limit() {
  if (watches_resident_size_) measure();
  make_room(quota(quotas::kHeadroom));
  // Whether a run is refused must not depend on what else happens to be held, such as a backlog.
  const auto kept = [this] {
    return used(Owner::processes) + used(Owner::dsos) + used(Owner::output);
  };
  const u64 most = quota(quotas::kLiveProcesses);
  if (kept() > most) make_room(available() + kept() - most);
  if (kept() > most) make_room(usable_);
  if (const u64 fixed = kept(); fixed > most) {
    throw std::runtime_error(fmt::format(
        "live processes, their maps and the files that the recording names need {} MiB, too much "
        "for a --memory-limit of {} MiB; raise it to {}M, which has room for twice as many",
        fixed / kMiB, limit_ / kMiB, limit_for(quotas::kLiveProcesses, 2 * fixed) / kMiB));
  }
}

void MemoryBudget::watch_resident_size() {
// A sanitizer's shadow memory and quarantine are not ours to budget.
#if !defined(PIPEX_SANITIZED) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
  // With a fixed threshold, large blocks go back to the system when they are freed. The list of
  // a chunk's events is below it, since one is made and freed for each chunk.
  ::mallopt(M_MMAP_THRESHOLD, 256 * kKiB);
  ::mallopt(M_ARENA_MAX, 1);
  // By default, each round would return the end of the heap and fault it in again.
  ::mallopt(M_TRIM_THRESHOLD, static_cast<int>(kUntrimmedHeap.of(usable_)));
  watches_resident_size_ = true;
#endif
}

void MemoryBudget::measure() {
  const auto now = std::chrono::steady_clock::now();
  if (now - measured_at_ < std::chrono::milliseconds(10)) return;
  measured_at_ = now;
  const auto beyond_charges = [this] {
    const u64 resident = resident_size();
    return resident - std::min(resident, charged() + kIdleResidentSize);
  };
  u64 excess = beyond_charges();
  if (excess > uncharged_ + quota(quotas::kUnexplainedGrowth) && excess > available()) {
    return_free_memory();
    excess = beyond_charges();
  }
  uncharged_ = excess;
}

void MemoryBudget::return_free_memory() { ::malloc_trim(0); }
}  // namespace pipex::pipeline
