#pragma once
#include <bit>
#include <limits>
#include <memory>

#include "formats/perf/records.h"
#include "pipeline/core/memory_budget.h"
#include "pipeline/core/shared_interval_map.h"

namespace pipex::pipeline {
struct Dso;

struct Map {
  u64 start = 0, end = 0;
  u64 file_offset = 0;  // For the kernel's maps it equals `start`, so their offsets are addresses.
  std::shared_ptr<Dso> dso;
  u32 protection = 0, flags = 0;
  bool announced = false;  // This map's MMAP record has been written to the output.

  bool is_code() const { return (protection & formats::MmapRecord::kExecute) != 0; }
  // Anonymous code, or code in a memory file, where runtimes keep it too.
  bool may_be_generated_code() const;
  // For the kernel's image: where its init text may be.
  bool is_near_past_end(u64 address) const { return address - end < 256 * kMiB; }
  u64 offset_of(u64 address) const { return address - start + file_offset; }
  void move_start_to(u64 address) {
    file_offset = offset_of(address);
    start = address;
  }
};

// Shared by all address spaces of a session: the memory budget and the version stamp counter.
struct MapContext {
  MemoryBudget& budget;
  u32 last_stamp = 0;
};

// The addresses from `start` up to `end`, or none.
struct AddressBounds {
  u64 start = std::numeric_limits<u64>::max(), end = 0;

  bool empty() const { return start >= end; }
  bool hold(u64 address) const { return address >= start && address < end; }
  void cover(const Map& map) { *this = {std::min(start, map.start), std::max(end, map.end)}; }
};

// The maps of a process or of a kernel. A copy is a snapshot: it costs nothing, never changes with
// the original, and may be read on another thread. Each change then costs a few nodes.
class AddressSpace {
 public:
  explicit AddressSpace(MapContext& context)
      : context_(&context), maps_(context.budget, Owner::processes) {}

  const Map* find(u64 address) const { return maps_.find(address); }
  const Map* at_or_after(u64 address) const { return maps_.at_or_after(address); }
  const Map* before(u64 address) const { return maps_.before(address); }
  // A quick test that most stray addresses fail.
  bool may_hold(u64 address) const { return bounds_.hold(address); }
  // A mask that strips arm64 pointer authentication codes. It keeps the low bits needed for any
  // mapped address and for `also`, and at least 32.
  u64 address_mask(u64 also) const {
    return ~u64{0} >>
           std::countl_zero((bounds_.end - (bounds_.empty() ? 0 : 1)) | also | 0xffffffff);
  }
  // Around all maps that may be generated code, whose meaning changes with time.
  const AddressBounds& generated_code() const { return generated_code_; }
  std::size_t size() const { return maps_.size(); }
  // Spaces with one stamp have the same maps, so a stamp and an address can key a cache.
  u32 stamp() const { return stamp_; }
  // Like `stamp`, but for executable maps only, so a new data map does not invalidate a cache.
  u32 code_stamp() const { return code_stamp_; }

  void insert(Map map);
  void erase(u64 start, u64 end);
  void clear();
  void mark_announced(u64 address);

 private:
  bool has_code_in(u64 start, u64 end) const;
  void adopt_if_remapped_code(u64 address);

  MapContext* context_;
  SharedIntervalMap<Map> maps_;
  u32 stamp_ = 0, code_stamp_ = 0;
  AddressBounds bounds_, generated_code_;
};

// Modules and BPF programs lie inside the range that old recorders give the kernel's image.
struct KernelMaps {
  const Map* find(u64 address) const {
    const Map* module = modules.may_hold(address) ? modules.find(address) : nullptr;
    return module != nullptr ? module : image.find(address);
  }
  u32 stamp() const { return std::max(image.stamp(), modules.stamp()); }

  AddressSpace image, modules;
};

// Branch and data addresses carry no CPU mode, so the maps decide between kernel and user space.
inline bool is_kernel_address(u64 address, const AddressSpace& user_maps,
                              const KernelMaps& kernel) {
  return user_maps.find(address) == nullptr &&
         (address >> 63 != 0 || (address != 0 && kernel.find(address) != nullptr));
}

}  // namespace pipex::pipeline
