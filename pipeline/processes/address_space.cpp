#include "pipeline/processes/address_space.h"

#include "pipeline/binaries/dso.h"

namespace pipex::pipeline {
bool Map::may_be_generated_code() const {
  return is_code() && (dso->kind == DsoKind::anonymous || dso->path.starts_with("/memfd:"));
}

bool AddressSpace::has_code_in(u64 start, u64 end) const {
  for (const Map* map = at_or_after(start); map != nullptr && map->start < end;
       map = at_or_after(map->end)) {
    if (map->is_code()) return true;
  }
  return false;
}

void AddressSpace::insert(Map map) {
  const u64 start = map.start;
  const u64 end = map.end;
  bounds_.cover(map);
  if (map.may_be_generated_code()) generated_code_.cover(map);
  stamp_ = ++context_->last_stamp;
  if (map.is_code() || has_code_in(start, end)) code_stamp_ = stamp_;
  maps_.insert(std::move(map));
  for (const u64 address : {start - 1, start, end}) adopt_if_remapped_code(address);
}

// Programs move their hot code onto huge pages, which leaves anonymous memory between two parts of
// the binary. If the parts' offsets fit around it, it is that binary's code.
void AddressSpace::adopt_if_remapped_code(u64 address) {
  const auto is_code = [](const Map* map, DsoKind kind) {
    return map != nullptr && map->dso->kind == kind && map->is_code();
  };
  const Map* middle = find(address);
  if (!is_code(middle, DsoKind::anonymous)) return;
  const Map* below = find(middle->start - 1);
  const Map* above = find(middle->end);
  if (!is_code(below, DsoKind::file) || !is_code(above, DsoKind::file)) return;
  if (below->dso != above->dso || below->offset_of(above->start) != above->file_offset) return;
  const Map adopted{middle->start, middle->end,       below->offset_of(middle->start),
                    below->dso,    below->protection, below->flags};
  maps_.at(address) = adopted;
  code_stamp_ = stamp_;
}

void AddressSpace::erase(u64 start, u64 end) {
  stamp_ = code_stamp_ = ++context_->last_stamp;
  maps_.erase(start, end);
}

void AddressSpace::clear() { *this = AddressSpace(*context_); }

void AddressSpace::mark_announced(u64 address) {
  stamp_ = ++context_->last_stamp;
  maps_.at(address).announced = true;
}
}  // namespace pipex::pipeline
