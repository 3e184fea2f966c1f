#include "pipeline/symbols/dso_cache.h"

#include <algorithm>

#include "pipeline/symbols/frame_tables.h"
#include "pipeline/symbols/source_tables.h"
#include "pipeline/symbols/symbol_table.h"

namespace pipex::pipeline {
namespace {
// A build runs the same compiler again and again, so an unmapped DSO is kept for a while.
constexpr u64 kStaleRounds = 256;

// Returns whether the tables have left memory while staying usable.
bool shrink(DsoContents& contents) {
  if (contents.frames && !contents.frames->shrink()) contents.frames.reset();
  contents.preloads.reset();
  const bool holds_image = contents.binary && !contents.binary->source().image().empty();
  const bool symbols_left = !contents.symbols.get() || contents.symbols.get()->spill();
  const bool sources_left = !contents.sources.get() || contents.sources.get()->spill();
  return symbols_left && sources_left && !holds_image;
}
}  // namespace

DsoCache::DsoCache(MemoryBudget& budget)
    : budget_(budget),
      charge_(budget, Owner::dsos),
      evictor_(budget, [this](u64 wanted) { evict_for(wanted); }) {}

std::shared_ptr<Dso> DsoCache::intern(DsoOrigin origin) {
  Key key{{origin.machine, origin.path, origin.was_deleted},
          origin.kind,
          origin.build_id,
          origin.identity,
          origin.is_in_kernel() ? origin.start + origin.reference_address : origin.member.offset,
          origin.mapped.version};
  auto& dso = dsos_[std::move(key)];
  if (!dso) {
    if (const auto named = ids_by_name_.find({origin.machine, origin.path, origin.was_deleted});
        named != ids_by_name_.end() && origin.build_id.empty() && origin.member.size == 0) {
      origin.build_id = named->second;
      origin.id_is_by_name = true;
    }
    dso = std::make_shared<Dso>(std::move(origin), new_serial(), budget_);
    note_build_id(*dso);
    bytes_since_sweep_ += dso->charge.bytes();
  }
  dso->mapped_in_round = round_;
  std::shared_ptr<Dso> result = dso;
  // A stream may have no rounds to sweep at.
  if (bytes_since_sweep_ > size_after_sweep_ * kKiB / 2 + 2 * kMiB) forget_unmapped(0);
  return result;
}

void DsoCache::note_build_id(Dso& dso) {
  if (dso.build_id.empty()) return;
  const auto first = by_build_id_.lower_bound(dso.build_id);
  if (first != by_build_id_.end() && first->first == dso.build_id) {
    Dso& known = *first->second;
    const bool differs = known.kind == dso.kind && known.short_name() != dso.short_name();
    dso.shares_build_id = known.shares_build_id = known.shares_build_id || differs;
  }
  by_build_id_.emplace(dso.build_id, &dso);
}

std::shared_ptr<Dso> DsoCache::of_map(const formats::MmapRecord& map, i32 machine, MapTime time) {
  DsoOrigin origin = describe_map(map, machine);
  origin.mapped = time;
  auto dso = intern(std::move(origin));
  if (dso->kind != DsoKind::file || (map.protection & formats::MmapRecord::kExecute) == 0)
    return dso;
  dso->pid = map.pid;
  dso->latest_start = map.start;
  dso->latest_end = map.start + map.size;
  if (!std::exchange(dso->has_code_map, true))
    std::tie(dso->start, dso->size, dso->file_offset) =
        std::tie(map.start, map.size, map.file_offset);
  return dso;
}

void DsoCache::bind_build_id(const formats::BuildIdRecord& record) {
  // `perf inject` gives some host files the mode of a guest, so the pid decides.
  formats::MmapRecord as_map;
  as_map.mode = record.mode;
  as_map.path = record.path;
  const DsoOrigin named = describe_map(as_map, record.machine);
  const Name name{record.machine, named.path, named.was_deleted};
  if (record.id.empty()) return;
  if (ids_by_name_.insert_or_assign(name, record.id).second) charge_.add(128 + named.path.size());

  Dso* latest = nullptr;
  for (auto at = dsos_.lower_bound({name, {}, {}, {}, {}, {}});
       at != dsos_.end() && std::get<Name>(at->first) == name; ++at) {
    if (latest == nullptr || at->second->serial > latest->serial) latest = at->second.get();
  }
  if (latest == nullptr || !latest->build_id.empty()) return;
  latest->build_id = record.id;
  latest->id_is_by_name = true;
  note_build_id(*latest);
  if (latest->found && latest->found->build_id.matches(record.id)) {
    latest->found->is_verified = true;
  } else {
    // Cached results from the wrong file are keyed by the old serial, so take a new one.
    latest->serial = new_serial();
    latest->found.reset();
    latest->contents.reset();
  }
}

std::vector<std::shared_ptr<Dso>> DsoCache::used_at(std::string_view path) const {
  std::vector<std::shared_ptr<Dso>> found;
  for (const auto& [key, dso] : dsos_) {
    if (dso->path == path && dso->used_at != 0) found.push_back(dso);
  }
  return found;
}

void DsoCache::touch(Dso& dso) {
  dso.used_at = ++clock_;
  if (dso.is_resident) return;
  dso.is_resident = true;
  ++(dso.was_evicted ? counts_.reloaded : counts_.loaded);
  resident_.push_back(&dso);
}

void DsoCache::evict(Dso& dso) {
  auto* file = dso.found ? dynamic_cast<PooledFile*>(dso.found->file.get()) : nullptr;
  // The running kernel's symbols are read once: modules and BPF programs come and go.
  if (dso.contents && !shrink(*dso.contents) && dso.kind != DsoKind::kernel) {
    dso.contents.reset();
    if (dso.kind == DsoKind::module) dso.found.reset();  // It may hold an inflated image.
  }
  if (file != nullptr && dso.found && file->can_reopen()) file->close();
  dso.is_resident = false;
  dso.was_evicted = true;
  ++counts_.evicted;
}

void DsoCache::evict_for(u64 wanted) {
  if (resident_.empty()) return;
  std::ranges::sort(resident_, std::greater<>(), &Dso::used_at);
  // Going well past what is wanted makes eviction rare. The DSO in use goes only if it must.
  while (!resident_.empty() &&
         budget_.available() <
             wanted + (resident_.size() > 1 ? budget_.quota(quotas::kEvictionSlack) : 0)) {
    evict(*resident_.back());
    resident_.pop_back();
  }
  MemoryBudget::return_free_memory();
}

void DsoCache::end_round() {
  if (++round_ % (kStaleRounds / 4) != 0) return;
  const auto lock = budget_.lock_evictable();
  forget_unmapped(kStaleRounds);
}

void DsoCache::forget_unmapped(u64 rounds) {
  const u64 used_before = budget_.used(Owner::dsos);
  std::vector<std::shared_ptr<Dso>> stale;
  for (auto at = dsos_.begin(); at != dsos_.end();) {
    Dso& dso = *at->second;
    if (at->second.use_count() > 1) dso.mapped_in_round = round_;
    if (at->second.use_count() > 1 || round_ - dso.mapped_in_round < rounds ||
        (keeps_used_ && dso.used_at != 0)) {
      ++at;
      continue;
    }
    if (dso.is_resident) ++counts_.evicted;
    dso.is_resident = false;
    stale.push_back(std::move(at->second));
    at = dsos_.erase(at);
  }
  std::erase_if(resident_, [](const Dso* dso) { return !dso->is_resident; });
  if (!stale.empty()) {
    by_build_id_.clear();
    for (const auto& [key, dso] : dsos_) {
      if (!dso->build_id.empty()) by_build_id_.emplace(dso->build_id, dso.get());
    }
  }
  stale.clear();
  size_after_sweep_ = dsos_.size();
  if (rounds == 0) bytes_since_sweep_ = 0;
  if (used_before > budget_.used(Owner::dsos) + kMiB) MemoryBudget::return_free_memory();
}
}  // namespace pipex::pipeline
