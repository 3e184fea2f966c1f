#pragma once

#include "pipeline/core/memory_budget.h"
#include "pipeline/io/temporary_file.h"
#include "pipeline/profile/profile.h"
#include "pipeline/profile/sample_labels.h"
#include "pipeline/store/store_connection.h"

namespace pipex::pipeline {

// Which windows a read is about.
struct WindowFilter {
  // For each, the key must have one of the values.
  std::vector<std::pair<std::string, Selection::Names>> labels = {};
  std::optional<u64> since = {}, until = {};  // Of their starts, in seconds since 1970.
  std::string event = {};                     // If there are windows of it, only those.
};

// Has the server sum the windows that a filter selects, for each event, group and stack. The sums
// wait in a temporary file. They are checked against the windows' own totals, so that a reply that
// was cut short is an error.
class WindowSums {
 public:
  static constexpr u64 kFigures = 4;  // A section's first sums are window statistics, not stacks.

  struct Sum {
    u64 group, stack, samples, period;
  };
  // The sums of one event in one group.
  struct Section {
    u32 event = 0, group = 0;
    u64 first = 0, end = 0;  // Places in the file.
    u64 length_ns = 0;
    Quality quality = {};
  };
  // A group is the windows that agree in the labels with the wanted keys.
  using WantsKey = std::function<bool(const std::string& key)>;

  WindowSums(StoreConnection& connection, const WindowFilter& filter, const WantsKey& wants_key,
             MemoryBudget& budget);

  std::vector<Sum> read(u64 first, std::size_t most) const;

  std::vector<ProfileEvent> events;  // The one with the most windows first.
  std::vector<std::vector<SampleLabel>> groups;
  std::vector<Section> sections;
  // Filter keys that label individual stacks, not whole windows. The reader must filter on them.
  std::set<std::string> sample_keys;
  u64 first_second = ~u64{0}, last_second = 0;

 private:
  // All selected windows of an event with the same labels.
  struct LabelSet {
    std::string event, unit;
    u64 id = 0, windows = 0;
    std::vector<std::string> labels;
    u8 has_counts = 0;
  };

  std::vector<LabelSet> list_label_sets(const WindowFilter& filter);
  void choose_events(std::span<const LabelSet> sets, const std::string& wanted);
  void sum(u32 event, const std::string& condition, const std::map<u64, u32>& group_numbers);
  void check_sections(u32 event, u64 first, u64 least_windows);

  StoreConnection& connection_;
  MemoryBudget& budget_;
  mutable TemporaryFile file_;  // Reading is not const in its base class.
};

}  // namespace pipex::pipeline
