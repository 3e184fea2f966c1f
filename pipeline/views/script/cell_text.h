#pragma once
#include "pipeline/symbols/locations.h"

namespace pipex::pipeline {
enum class RowFormat : u8 { jsonl, csv };

// Text as a JSON string or a CSV cell.
std::string text_cell(RowFormat format, std::string_view text);

// The names of locations as rows hold them. Each is escaped once, since they are nearly all of the
// output. A result lasts until the next call.
class NameCells {
 public:
  NameCells(const Locations& locations, MemoryBudget& budget, RowFormat format)
      : locations_(locations),
        format_(format),
        most_bytes_(budget.quota(quotas::kScriptText)),
        charge_(budget, Owner::caches) {}

  // To be called before the names of each sample.
  void follow_locations() {
    if (generation_ != locations_.generation()) forget();
  }
  std::string_view cell(StringId name) { return find(name, Form::cell); }
  // As a part of a stack, after the one byte that parts it from the name before.
  std::string_view in_stack(StringId name) { return find(name, Form::in_stack); }

 private:
  enum class Form : u8 { cell, in_stack };
  struct Span {
    u32 start = 0, size = 0;
  };

  std::string_view find(StringId name, Form form) {
    const std::size_t index = std::size_t{2} * name + static_cast<u8>(form);
    if (index >= spans_.size() || spans_[index].size == 0) [[unlikely]]
      add(name, form, index);
    return {texts_.data() + spans_[index].start, spans_[index].size};
  }
  void add(StringId name, Form form, std::size_t index);
  void forget();

  const Locations& locations_;
  RowFormat format_;
  u64 most_bytes_, generation_ = 0;
  std::vector<Span> spans_;  // In `texts_`, by name and form.
  std::string texts_;
  Charge charge_;
};
}  // namespace pipex::pipeline
