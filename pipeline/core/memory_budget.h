#pragma once
#include <array>
#include <atomic>
#include <chrono>
#include <functional>
#include <list>
#include <mutex>
#include <string>

#include "formats/bytes.h"
#include "pipeline/core/cgroup.h"
#include "pipeline/core/quotas.h"
#include "pipeline/core/spinning.h"

namespace pipex::pipeline {
enum class Owner : u8 { input, ordering, processes, dsos, caches, results, output };
constexpr std::size_t kOwnerCount = 7;
std::string_view owner_name(Owner owner);

// One budget for all that grows, which several recordings may share. quotas.h has the policy.
// It is safe from any thread.
class MemoryBudget {
 public:
  static constexpr u64 kLeastLimit = 32 * kMiB;
  // Frees memory until the given number of bytes is available, if it can.
  using Evict = std::function<void(u64 wanted)>;

  // Registers an eviction callback for this object's lifetime. The oldest is called first.
  class Evictor {
   public:
    Evictor(MemoryBudget& budget, Evict evict);
    Evictor(const Evictor&) = delete;
    Evictor& operator=(const Evictor&) = delete;
    ~Evictor();

   private:
    MemoryBudget& budget_;
    std::list<Evict>::iterator place_;
  };

  explicit MemoryBudget(u64 limit);
  // 1 GiB, or half of the cgroup's limit if that is less.
  static u64 default_limit(const Cgroup& cgroup = Cgroup());

  u64 limit() const { return limit_; }
  // The limit, less the program's code, stacks and small buffers.
  u64 usable() const { return usable_; }
  u64 quota(Quota part) const { return part.of(usable_); }
  u64 used(Owner owner) const { return used_[static_cast<std::size_t>(owner)]; }
  u64 peak(Owner owner) const { return peak_[static_cast<std::size_t>(owner)]; }
  u64 available() const;
  // A limit, above this one and in whole MiB, under which `part` is at least `bytes`.
  u64 limit_for(Quota part, u64 bytes) const;
  // "a --memory-limit of 32 MiB; raise it to 80M"
  std::string advice(Quota part, u64 bytes) const;

  // A thread holds this lock while it uses what the budget can evict: DSOs, their files and their
  // tables, and the names of generated code. Evictors run under it too. The holder must not wait
  // for another thread that may need it.
  using Lock = std::unique_lock<SpinningMutex<std::recursive_mutex>>;
  [[nodiscard]] Lock lock_evictable() { return Lock(evictors_mutex_); }

  // Returns whether `bytes` are available afterwards.
  bool make_room(u64 bytes);
  // Called between batches: evicts if the budget is spent, and throws if that cannot be enough.
  void enforce_limit();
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
  SpinningMutex<std::recursive_mutex> evictors_mutex_;
  std::list<Evict> evictors_;
  bool is_evicting_ = false, watches_resident_size_ = false;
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
    if (bytes == bytes_) return;
    budget_->adjust(owner_, bytes_, bytes);
    bytes_ = bytes;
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
