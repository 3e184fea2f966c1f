#pragma once

#include <map>

#include "pipeline/core/messages.h"
#include "pipeline/processes/task_lookup.h"
#include "pipeline/recording/event_arena.h"
#include "pipeline/recording/switch_sources.h"
#include "pipeline/samples/selection.h"

namespace pipex::stages {

// Runs before a selection that is written out, and adds the records that off-CPU time needs:
//
//   - A wait in progress at the start of a selected time range starts there, with its sample.
//   - A wait in progress at a range's end ends there. The stream ends after the last range.
//   - A switch-in that only an unselected task's sched_switch shows becomes a switch record.
//   - A thread that leaves the selection, by a rename or between two ranges, gets a record that
//     marks this.
class SwitchKeeper final : public pipeline::Stage {
 public:
  struct Parts {
    const pipeline::Recording& recording;
    pipeline::TaskLookup& tasks;
    pipeline::MemoryBudget& budget;
    pipeline::Messages& messages;
  };

  // The selection must outlive it.
  SwitchKeeper(const Parts& parts, const pipeline::Selection& selection);

  pipeline::Contract contract() const override {
    return {"switch keeper", pipeline::Contract::Tracking::needed};
  }
  void on_batch(const pipeline::Batch& batch) override;

 private:
  struct Departure {
    Buffer sample;
    pipeline::Event like;
    formats::SampleId id;
    bool is_open = false;
    u16 misc = 0;  // Of its switch record, if it had one.
  };

  // What a record of a thread needs.
  struct Task {
    formats::SampleId id;
    u16 attr;
  };

  bool has_waits() const;
  void warn_of_dropped_records() const;
  void cross_edges_before(u64 time);
  void note_selected(const pipeline::Event& event);
  void end_selection_of(const Task& task, u64 time);
  void follow(const pipeline::Event& event);
  void forget(i32 tid);
  void add_switch(formats::SampleId id, u64 time, const pipeline::Event& like, u16 misc);
  void add(Bytes record, const pipeline::Event& like);

  Parts parts_;
  const pipeline::Selection& selection_;
  std::optional<pipeline::SwitchSources> sources_;
  std::vector<pipeline::Selection::Range> spans_;  // Those not yet over, the last first.
  bool awaits_spans_ = true, is_inside_ = false;
  std::map<i32, Departure> departures_;
  std::map<i32, Task> selected_;  // The threads of which records have been kept.
  pipeline::EventArena out_;
  pipeline::Charge charge_;
};

}  // namespace pipex::stages
