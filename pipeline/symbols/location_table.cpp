#include "pipeline/symbols/location_table.h"

#include "formats/text/escape.h"

namespace pipex::pipeline {

LocationTable::LocationTable(MemoryBudget& budget, u64 generation)
    : generation_(generation),
      names_{{kNoName.text, &kNoName},
             {kUnknownName.text, &kUnknownName},
             {kTruncatedName.text, &kTruncatedName}},
      charge_(budget, Owner::caches) {
  index_.intern({}, &kUnmapped);
  index_.intern({0, 1}, &kTruncated);
}

const Location* LocationTable::find(const Key& key) const {
  const auto number = index_.find(key);
  return number ? index_.value(*number) : nullptr;
}

const Location& LocationTable::add(const Key& key, Location location) {
  location.number = index_.size() + static_cast<u32>(unpublished_.size());
  u64 bytes = location.name().text.size() + location.module().path->text.size();
  for (const SourceFrame& source : location.sources())
    bytes += source.function->text.size() + source.file->text.size();
  location.name_bytes = static_cast<u16>(std::min<u64>(bytes, std::numeric_limits<u16>::max()));
  return *unpublished_.emplace_back(key, keep(location)).second;
}

void LocationTable::publish() {
  if (unpublished_.empty()) return;
  const std::lock_guard lock(index_mutex_);
  for (const auto& [key, location] : unpublished_) index_.intern(key, location);
  unpublished_.clear();
  charge_.set(memory_use());
}

const Name* LocationTable::name(std::string_view text) {
  if (const auto known = names_.find(text); known != names_.end()) return known->second;
  const std::span<const char> copy = keep_all(std::span(text));
  const Name* name = keep(Name{{copy.data(), copy.size()},
                               static_cast<StringId>(names_.size()),
                               formats::is_printable(text)});
  return names_.emplace(name->text, name).first->second;
}

// The part of the storage that is not yet used was never touched, so it is not resident.
u64 LocationTable::memory_use() const {
  return stored_bytes_ + table_bytes(names_) + table_bytes(modules_) + functions_.memory_use() +
         pairs_.memory_use() + vector_bytes(unpublished_) + index_.memory_use();
}

}  // namespace pipex::pipeline
