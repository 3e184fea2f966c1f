#include "pipeline/symbols/locations.h"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>

#include "pipeline/core/backwards.h"

namespace pipex::pipeline {
namespace {

// Where an address is.
struct MappedPlace {
  LocationTable::Key key() const { return {map->dso->serial, offset}; }

  const Map* map = nullptr;  // Null if it is unmapped.
  u64 offset = 0;
  Dso* kernel = nullptr;  // As for FunctionNames::symbol_at.
};

// Remembers recent maps, since the next address is mostly near one of the last.
class MapFinder {
 public:
  MappedPlace place_of(const SampledThread& thread, const Frame& frame) {
    const u64 address = frame.address - (frame.is_return ? 1 : 0);
    if (formats::is_kernel(frame.mode))
      return in_kernel(
          (formats::is_guest(frame.mode) ? thread.guest_kernel : thread.host_kernel).get(),
          address);
    // A guest's addresses mean nothing in the maps of the host process that runs it.
    if (!formats::is_user(frame.mode) || formats::is_guest(frame.mode) != thread.is_in_guest ||
        !thread.maps.may_hold(address))
      return {};
    Recent& recent = recent_[((address >> 16) + thread.space) % recent_.size()];
    if (recent.thread != &thread || address < recent.map->start || address >= recent.map->end) {
      const Map* map = thread.maps.find(address);
      if (map == nullptr) return {};
      recent = {&thread, map};
    }
    return {recent.map, recent.map->offset_of(address)};
  }

 private:
  struct Recent {
    const SampledThread* thread = nullptr;
    const Map* map = nullptr;
  };

  static MappedPlace in_kernel(const KernelMaps* kernel, u64 address) {
    if (kernel == nullptr) return {};
    const Map* map = kernel->find(address);
    const Map* image = kernel->image.at_or_after(0);
    if (map == nullptr && image != nullptr && image->is_near_past_end(address)) map = image;
    return {map, address, image != nullptr ? image->dso.get() : nullptr};
  }

  std::array<Recent, 128> recent_;
};

// A runtime may keep its code in any mapping that is not a readable ELF file, or in none.
bool may_be_generated(const SampledThread& thread, const Frame& frame, const Map* map) {
  if (!thread.jit || !formats::is_user(frame.mode) ||
      formats::is_guest(frame.mode) != thread.is_in_guest)
    return false;
  if (map == nullptr) return thread.has_jit_files;
  return map->may_be_generated_code() || (thread.has_jit_files && map->dso->kind != DsoKind::vdso);
}

void set_location(Frame& frame, const Location& location) {
  frame.location = &location;
  frame.location_number = location.number;
}

struct UnresolvedFrame {
  LocationTable::Key key;
  Dso *dso, *kernel;
  Frame* frame;
};

std::vector<std::span<const UnresolvedFrame>> group_by_dso(std::vector<UnresolvedFrame>& frames) {
  boost::sort::pdqsort_branchless(
      frames.begin(), frames.end(), [](const UnresolvedFrame& left, const UnresolvedFrame& right) {
        return left.key.serial != right.key.serial ? left.key.serial < right.key.serial
                                                   : left.key.offset < right.key.offset;
      });
  std::vector<std::span<const UnresolvedFrame>> groups;
  for (auto first = frames.begin(); first != frames.end();) {
    const auto end = std::find_if(first, frames.end(), [first](const UnresolvedFrame& next) {
      return next.dso != first->dso;
    });
    groups.emplace_back(first, end);
    first = end;
  }
  return groups;
}

}  // namespace

Locations::Locations(const LocationMaker::Parts& parts, MemoryBudget& budget)
    : parts_(parts), budget_(budget), table_(std::make_shared<LocationTable>(budget, 1)) {}

std::shared_ptr<LocationTable> Locations::current_table() const {
  const std::lock_guard lock(table_mutex_);
  return table_;
}

void Locations::start_new_table() {
  const auto evictable = budget_.lock_evictable();
  const std::lock_guard lock(table_mutex_);
  table_ = std::make_shared<LocationTable>(budget_, table_->generation() + 1);
}

void Locations::find_known(SampleBatch& batch) const {
  constexpr std::size_t kGroupSize = 2048;
  batch.locations = current_table();
  MapFinder maps;
  std::vector<LocationTable::Key> keys;
  std::vector<std::pair<Frame*, bool>> asked;  // With whether it counts only in an ELF file.
  const std::span<Frame> frames = batch.frames;
  const std::span<const u32> threads = batch.frame_threads;
  set_location(frames[0], kUnmapped);
  for (u32 first = 1; first < frames.size(); first += kGroupSize) {
    keys.clear();
    asked.clear();
    for (u32 at = first; at < std::min(first + kGroupSize, frames.size()); ++at) {
      Frame& frame = frames[at];
      const SampledThread& thread = batch.threads[threads[at]];
      const MappedPlace place = maps.place_of(thread, frame);
      const bool needs_file = may_be_generated(thread, frame, place.map);
      frame.location = place.map == nullptr && !needs_file ? &kUnmapped : nullptr;
      frame.location_number = 0;
      if (place.map == nullptr) {
        if (frame.address == formats::kTruncatedStack && frame.is_return)
          set_location(frame, kTruncated);
        continue;
      }
      keys.push_back(place.key());
      asked.emplace_back(&frame, needs_file);
    }
    batch.locations->find_all(keys, [&asked](std::size_t at, const Location& location) {
      const auto [frame, needs_file] = asked[at];
      if (!needs_file || location.module().has_file) set_location(*frame, location);
    });
  }
}

bool Locations::resolve_rest(SampleBatch& batch) {
  const auto lock = budget_.lock_evictable();
  if (table_->memory_use() > budget_.quota(quotas::kLocations)) start_new_table();
  if (batch.locations != table_) find_known(batch);
  if (!resolve_in_files(batch)) return false;
  if (std::ranges::any_of(batch.threads,
                          [](const SampledThread& thread) { return thread.jit != nullptr; }))
    resolve_in_generated_code(batch);
  return true;
}

// In the order of DSOs and offsets, so that each table is loaded once and read from front to back.
bool Locations::resolve_in_files(SampleBatch& batch) {
  MapFinder maps;
  std::vector<UnresolvedFrame> unresolved;
  for (std::size_t at = 1; at < batch.frames.size(); ++at) {
    Frame& frame = batch.frames[at];
    if (frame.location != nullptr) continue;
    const SampledThread& thread = batch.threads[batch.frame_threads[at]];
    const MappedPlace place = maps.place_of(thread, frame);
    const bool is_generated = may_be_generated(thread, frame, place.map) &&
                              (place.map == nullptr || place.map->dso->kind == DsoKind::anonymous ||
                               !parts_.files.open(*place.map->dso).file);
    if (is_generated) continue;
    unresolved.push_back({place.key(), place.map->dso.get(), place.kernel, &frame});
    table_->prefetch(place.key());
  }

  const u64 most_bytes =
      batch.can_split() ? table_->memory_use() + budget_.quota(quotas::kLocations) : ~u64{0};
  LocationMaker maker(parts_, *table_);
  const auto resolve = [&](std::span<const UnresolvedFrame> frames) {
    const Location* location = nullptr;
    for (const UnresolvedFrame& next : frames) {
      if (table_->memory_use() > most_bytes) return;
      if (location == nullptr || next.key.offset != (&next - 1)->key.offset)
        location = &maker.in_dso(*next.dso, next.key.offset, next.kernel);
      set_location(*next.frame, *location);
    }
  };

  // Workers load a few DSOs ahead, and those that they are still reading come last.
  constexpr std::size_t kDsosAhead = 8;
  const auto groups = group_by_dso(unresolved);
  std::vector<std::span<const UnresolvedFrame>> loading;
  for (std::size_t at = 0; at < groups.size(); ++at) {
    for (std::size_t next = at + 1; next < std::min(groups.size(), at + kDsosAhead); ++next)
      parts_.preloader.preload(*groups[next][0].dso);
    parts_.preloader.is_preloading(*groups[at][0].dso) ? loading.push_back(groups[at])
                                                       : resolve(groups[at]);
  }
  // Go backwards: the last preloads may still be queued, so this thread runs them itself while the
  // workers finish the first.
  for (const auto& group : backwards(loading)) resolve(group);
  const bool has_room = table_->memory_use() <= most_bytes;
  table_->publish();
  return has_room;
}

void Locations::resolve_in_generated_code(SampleBatch& batch) {
  MapFinder maps;
  LocationMaker maker(parts_, *table_);
  for (const Sample& sample : batch.samples) {
    const SampledThread& thread = batch.thread_of(sample);
    const auto resolve = [&](u32 number) {
      Frame& frame = batch.frames[number];
      if (frame.location != nullptr) return;
      const MappedPlace place = maps.place_of(thread, frame);
      const Location* location = maker.in_generated_code(
          *thread.jit, frame.address - (frame.is_return ? 1 : 0), sample.time,
          place.map != nullptr && place.map->may_be_generated_code());
      if (location == nullptr && place.map != nullptr)
        location = &maker.in_dso(*place.map->dso, place.offset, nullptr);
      table_->publish();
      set_location(frame, location != nullptr ? *location : kUnmapped);
    };
    if (!thread.jit) continue;
    const SampleStack& stack = batch.stacks[sample.stack];
    resolve(stack.leaf);
    resolve(stack.top);
    std::ranges::for_each(batch.frames_of_callers(stack.callers), resolve);
    for (u32 i = 0; i < stack.branches.count; ++i) resolve(stack.branches.first + i);
    resolve(stack.data);
  }
}

Locations::FunctionPlace Locations::function_at(const SampledThread& thread, u64 address,
                                                CpuMode mode) {
  const MappedPlace place = MapFinder().place_of(thread, {.address = address, .mode = mode});
  if (place.map == nullptr) return {};
  std::optional<FunctionPlace> result;
  const auto take = [&result](std::size_t, const Location& location) {
    result = {std::string(location.name().text), location.function_offset};
  };
  current_table()->find_all(std::array{place.key()}, take);
  if (result) return *result;
  const auto lock = budget_.lock_evictable();
  take(0, LocationMaker(parts_, *table_).in_dso(*place.map->dso, place.offset, place.kernel));
  table_->publish();
  return result.value_or(FunctionPlace());
}

}  // namespace pipex::pipeline
