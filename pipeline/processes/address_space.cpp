#include "pipeline/processes/address_space.h"

#include "pipeline/binaries/dso.h"

namespace pipex::pipeline {
IntervalMap<Map>& AddressSpace::maps_to_change() {
  if (!shared_) {
    shared_ = std::make_shared<Shared>(Shared{{}, Charge(ledger_->budget, Owner::processes)});
  } else if (shared_.use_count() > 1) {
    shared_ = std::make_shared<Shared>(*shared_);
  }
  stamp_ = ++ledger_->last_stamp;
  return shared_->maps;
}

void AddressSpace::recharge() {
  shared_->charge.set(sizeof(Shared) + 32 + size() * IntervalMap<Map>::kBytesPerRange);
}

void AddressSpace::insert(Map map) {
  const u64 start = map.start;
  const u64 end = map.end;
  lowest_ = std::min(lowest_, start);
  highest_ = std::max(highest_, end);
  maps_to_change().insert(std::move(map));
  for (const u64 address : {start - 1, start, end}) adopt_if_remapped_code(address);
  recharge();
}

// Programs move their hot code onto huge pages, which leaves anonymous memory between two parts of
// the binary. If the parts' offsets fit around it, it is that binary's code.
void AddressSpace::adopt_if_remapped_code(u64 address) {
  const auto is_code = [](const Map* map, DsoKind kind) {
    return map != nullptr && map->dso->kind == kind &&
           (map->protection & formats::MmapRecord::kExecute) != 0;
  };
  const Map* middle = find(address);
  if (!is_code(middle, DsoKind::anonymous)) return;
  const Map* below = find(middle->start - 1);
  const Map* above = find(middle->end);
  if (!is_code(below, DsoKind::file) || !is_code(above, DsoKind::file)) return;
  if (below->dso != above->dso || below->offset_of(above->start) != above->file_offset) return;
  Map& adopted = shared_->maps.at(address);
  adopted = {adopted.start, adopted.end,       below->offset_of(adopted.start),
             below->dso,    below->protection, below->flags};
}

void AddressSpace::erase(u64 start, u64 end) {
  maps_to_change().erase(start, end);
  recharge();
}

void AddressSpace::clear() { *this = AddressSpace(*ledger_); }

void AddressSpace::mark_announced(u64 address) { maps_to_change().at(address).announced = true; }

void AddressCache::allocate() {
  entries_ = ZeroedArray<Entry>(std::size_t{1} << (64 - shift_));
  charge_.set(entries_.size() * sizeof(Entry));
}
}  // namespace pipex::pipeline
