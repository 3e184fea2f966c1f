#include "pipeline/core/memory_budget.h"

#include <fmt/core.h>
#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

namespace pipex::pipeline {
namespace {
constexpr u64 kProgramReserve = 10 * kMiB;
constexpr u64 kIdleResidentSize = 7 * kMiB;  // The part of the reserve that is always in use.

// The least limit in `file` of the cgroup at `path` and of its ancestors.
u64 least_cgroup_limit(const std::string& root, std::string path, const std::string& file) {
  u64 least = ~u64{0};
  for (;; path.resize(path.rfind('/'))) {
    u64 limit = 0;
    if (std::ifstream(fmt::format("{}{}/{}", root, path, file)) >> limit)
      least = std::min(least, limit);
    if (path.find('/') == std::string::npos) return least;
  }
}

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
    : limit_(std::max(limit, kLeastLimit)), usable_(limit_ - kProgramReserve - limit_ / 32) {}

u64 MemoryBudget::default_limit(const std::string& membership_file,
                                const std::string& cgroup_root) {
  u64 least = ~u64{0};
  std::ifstream membership(membership_file);
  for (std::string line; std::getline(membership, line);) {
    if (line.starts_with("0::")) {
      least = std::min(least, least_cgroup_limit(cgroup_root, line.substr(3), "memory.max"));
    } else if (const auto at = line.find(":memory:"); at != std::string::npos) {
      least = std::min(least, least_cgroup_limit(cgroup_root + "/memory", line.substr(at + 8),
                                                 "memory.limit_in_bytes"));
    }
  }
  return std::clamp(least / 2, kLeastLimit, kGiB);
}

u64 MemoryBudget::share(Owner owner) const {
  constexpr std::array<u64, kOwnerCount> kPercent{25, 25, 50, 100, 15, 40, 15};
  return usable_ / 100 * kPercent[static_cast<std::size_t>(owner)];
}

u64 MemoryBudget::charged() const {
  u64 total = 0;
  for (const auto& bytes : used_) total += bytes.load(std::memory_order_relaxed);
  return total;
}

u64 MemoryBudget::available() const { return usable_ - std::min(usable_, charged() + uncharged_); }

void MemoryBudget::adjust(Owner owner, u64 from, u64 to) {
  const auto index = static_cast<std::size_t>(owner);
  const u64 now = used_[index].fetch_add(to - from, std::memory_order_relaxed) + (to - from);
  if (now > peak_[index].load(std::memory_order_relaxed))
    peak_[index].store(now, std::memory_order_relaxed);
}

bool MemoryBudget::make_room(u64 bytes) {
  if (available() < bytes && evict_) evict_(bytes);
  return available() >= bytes;
}

void MemoryBudget::settle() {
  if (watches_resident_size_) measure();
  if (make_room(usable_ / 16)) return;
  const u64 fixed = used(Owner::processes) + used(Owner::dsos);
  if (charged() > usable_ && fixed > share(Owner::processes)) {
    throw std::runtime_error(
        fmt::format("live processes, their maps and symbols that cannot be evicted need {} MiB, "
                    "too much for a --memory-limit of {} MiB",
                    fixed / kMiB, limit_ / kMiB));
  }
}

void MemoryBudget::watch_resident_size() {
#ifndef __SANITIZE_ADDRESS__  // Its shadow memory and quarantine are not ours to budget.
  // With a fixed threshold, large blocks go back to the system when they are freed.
  ::mallopt(M_MMAP_THRESHOLD, 128 * kKiB);
  ::mallopt(M_ARENA_MAX, 1);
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
  if (excess > uncharged_ + usable_ / 32 && excess > available()) {
    return_free_memory();
    excess = beyond_charges();
  }
  uncharged_ = excess;
}

void MemoryBudget::return_free_memory() { ::malloc_trim(0); }
}  // namespace pipex::pipeline
