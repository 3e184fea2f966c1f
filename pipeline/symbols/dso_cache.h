#pragma once
#include <map>

#include "pipeline/binaries/dso.h"

namespace pipex::pipeline {
// Owns the DSOs of the host and all guests, and decides which of them keep their contents in
// memory. Its users hold the budget's lock.
class DsoCache {
 public:
  struct Counts {
    u64 loaded = 0, evicted = 0, reloaded = 0;
  };

  explicit DsoCache(MemoryBudget& budget);

  // The one DSO for this version of this file.
  std::shared_ptr<Dso> intern(DsoOrigin origin);
  // The DSO of a map record.
  std::shared_ptr<Dso> of_map(const formats::MmapRecord& map, i32 machine, MapTime time = {});
  // A build ID record names a path, not a file version. Its ID applies to the latest DSO with that
  // path and to those created later.
  void bind_build_id(const formats::BuildIdRecord& record);
  u64 new_serial() { return ++last_serial_; }

  // Marks a DSO as used now, before its contents are.
  void touch(Dso& dso);
  // Evicts the least recently used DSOs until `wanted` bytes are available, and some more.
  void evict_for(u64 wanted);
  // Forgets DSOs that no map has referred to for a while. It takes the lock itself.
  void end_round();

  // From now on it forgets none that has been used.
  void keep_used() { keeps_used_ = true; }
  std::vector<std::shared_ptr<Dso>> used_at(std::string_view path) const;

  const Counts& counts() const { return counts_; }
  std::size_t size() const { return dsos_.size(); }

 private:
  // A machine, a path, and whether the file was deleted: another may be at that path by now.
  using Name = std::tuple<i32, std::string, bool>;
  using Key = std::tuple<Name, DsoKind, formats::BuildId, formats::FileIdentity, u64, i64>;
  void note_build_id(Dso& dso);
  void evict(Dso& dso);
  void forget_unmapped(u64 rounds);

  MemoryBudget& budget_;
  std::map<Key, std::shared_ptr<Dso>> dsos_;
  std::map<Name, formats::BuildId> ids_by_name_;
  std::multimap<formats::BuildId, Dso*> by_build_id_;
  std::vector<Dso*> resident_;
  u64 last_serial_ = 0, clock_ = 0, round_ = 0;
  std::size_t size_after_sweep_ = 0;
  u64 bytes_since_sweep_ = 0;
  bool keeps_used_ = false;
  Counts counts_;
  Charge charge_;
  MemoryBudget::Evictor evictor_;
};
}  // namespace pipex::pipeline
