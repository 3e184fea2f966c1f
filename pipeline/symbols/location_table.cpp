#include "pipeline/symbols/location_table.h"

#include "formats/text/escape.h"

namespace pipex::pipeline {

LocationTable::LocationTable(MemoryBudget& budget, u64 generation)
    : generation_(generation),
      names_{{kNoName.text, &kNoName},
             {kUnknownName.text, &kUnknownName},
             {kTruncatedName.text, &kTruncatedName}},
      charge_(budget, Owner::caches) {}

const Location* LocationTable::find(const Key& key) const {
  const auto item = index_.find(key);
  return item ? index_.value(*item) : nullptr;
}

const Location* LocationTable::keep_numbered(Location location) {
  location.number = next_number_++;
  u64 bytes = location.name().text.size() + location.module().path->text.size();
  for (const SourceFrame& source : location.sources())
    bytes += source.function->text.size() + source.file->text.size();
  location.name_bytes = static_cast<u16>(std::min<u64>(bytes, std::numeric_limits<u16>::max()));
  return keep(location);
}

const Location& LocationTable::add(const Key& key, const Location& location) {
  return *unpublished_.emplace_back(key, keep_numbered(location)).second;
}

const Location& LocationTable::add_shared(const Key& key, const NamedFunction* function) {
  const Location*& shared = shared_[function];
  if (shared == nullptr) shared = keep_numbered({.function = function});
  return *unpublished_.emplace_back(key, shared).second;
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
         table_bytes(shared_) + pairs_.memory_use() + vector_bytes(unpublished_) +
         index_.memory_use();
}

}  // namespace pipex::pipeline
