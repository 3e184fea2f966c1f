#pragma once
#include <array>
#include <atomic>
#include <chrono>
#include <functional>
#include <string>
#include <utility>

#include "formats/bytes.h"

namespace pipex::pipeline {
enum class Owner : u8 { input, ordering, processes, dsos, caches, results, output };
constexpr std::size_t kOwnerCount = 7;
std::string_view owner_name(Owner owner);

// One budget for all that grows. Owners that can shed load keep to a fixed share, so that what they
// shed does not depend on timing; DSOs take the rest and are evicted to make room.
// Charging is safe from any thread; the rest belongs to the chain's thread.
class MemoryBudget {
 public:
  static constexpr u64 kLeastLimit = 32 * kMiB;

  explicit MemoryBudget(u64 limit);
  // 1 GiB, or half of the cgroup's limit if that is less.
  static u64 default_limit(const std::string& membership_file = "/proc/self/cgroup",
                           const std::string& cgroup_root = "/sys/fs/cgroup");

  u64 limit() const { return limit_; }
  // The limit, less the program's code, stacks and small buffers.
  u64 usable() const { return usable_; }
  u64 share(Owner owner) const;
  u64 used(Owner owner) const { return used_[static_cast<std::size_t>(owner)]; }
  u64 peak(Owner owner) const { return peak_[static_cast<std::size_t>(owner)]; }
  u64 available() const;

  // `evict` frees DSO memory until the given number of bytes is available, if it can.
  void set_evictor(std::function<void(u64 wanted)> evict) { evict_ = std::move(evict); }
  // Returns whether `bytes` are available afterwards.
  bool make_room(u64 bytes);
  // Called between batches: evicts if the budget is spent, and throws if that cannot be enough.
  void settle();
  // From now on, also count what the process holds beyond its charges (fragmentation, libraries'
  // own allocations). Only for a process that runs one chain and nothing else.
  void watch_resident_size();
  static void return_free_memory();

 private:
  friend class Charge;
  void adjust(Owner owner, u64 from, u64 to);
  u64 charged() const;
  void measure();

  u64 limit_, usable_;
  std::array<std::atomic<u64>, kOwnerCount> used_{}, peak_{};
  std::atomic<u64> uncharged_ = 0;
  std::function<void(u64)> evict_;
  bool watches_resident_size_ = false;
  std::chrono::steady_clock::time_point measured_at_;
};

// Bytes that count against the budget for as long as this object lives.
class Charge {
 public:
  Charge(MemoryBudget& budget, Owner owner, u64 bytes = 0) : budget_(&budget), owner_(owner) {
    set(bytes);
  }
  Charge(const Charge& other) : Charge(*other.budget_, other.owner_, other.bytes_) {}
  Charge& operator=(const Charge&) = delete;
  ~Charge() { set(0); }

  void set(u64 bytes) {
    if (bytes != bytes_) budget_->adjust(owner_, std::exchange(bytes_, bytes), bytes);
  }
  void add(u64 bytes) { set(bytes_ + bytes); }
  u64 bytes() const { return bytes_; }

 private:
  MemoryBudget* budget_;
  Owner owner_;
  u64 bytes_ = 0;
};

// What a container holds, for charging it.
template <class Vector>
u64 vector_bytes(const Vector& vector) {
  return vector.capacity() * sizeof(typename Vector::value_type);
}
template <class FlatTable>
u64 table_bytes(const FlatTable& table) {
  return table.bucket_count() * (sizeof(typename FlatTable::value_type) + 1);
}
}  // namespace pipex::pipeline
