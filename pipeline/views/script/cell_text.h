#pragma once
#include "pipeline/symbols/location_table.h"

namespace pipex::pipeline {
enum class RowFormat : u8 { jsonl, csv };

// Text as a JSON string or a CSV cell.
std::string text_cell(RowFormat format, std::string_view text);

// The names of locations as rows hold them. Each is escaped once, since they are nearly all of the
// output. A result lasts until the next call.
class NameCells {
 public:
  // There is one for each thread that prints, and they divide the quota.
  NameCells(MemoryBudget& budget, RowFormat format, unsigned threads)
      : format_(format),
        most_bytes_(budget.quota(quotas::kScriptText) / threads),
        charge_(budget, Owner::caches) {}

  // To be called before the names of each sample.
  void use_names_of(const LocationTable& table) {
    if (std::exchange(generation_, table.generation()) != generation_) forget();
  }
  std::string_view cell(const Name& name) { return find(name, Form::cell); }
  // As a part of a stack, after the one byte that parts it from the name before.
  std::string_view in_stack(const Name& name) { return find(name, Form::in_stack); }

 private:
  enum class Form : u8 { cell, in_stack };
  struct Span {
    u32 start = 0, size = 0;
  };

  std::string_view find(const Name& name, Form form) {
    const std::size_t index = std::size_t{2} * name.number + static_cast<u8>(form);
    if (index >= spans_.size() || spans_[index].size == 0) [[unlikely]]
      add(name, form, index);
    return {texts_.data() + spans_[index].start, spans_[index].size};
  }
  void add(const Name& name, Form form, std::size_t index);
  void forget();

  RowFormat format_;
  u64 most_bytes_, generation_ = 0;
  std::vector<Span> spans_;  // In `texts_`, by name and form.
  std::string texts_;
  Charge charge_;
};
}  // namespace pipex::pipeline
