#pragma once

#include "stages/chains/stage_parts.h"

namespace pipex::pipeline {
namespace compat {
// What a Session owns and a Context only refers to, as a base so that it is made first.
struct SessionStorage {
  SessionStorage(MemoryBudget& budget, SymbolOptions options)
      : symbol_options(std::move(options)), own_recording(budget) {}

  SymbolOptions symbol_options;  // Not to be changed once the first sample is resolved.
  Recording own_recording;
  WorkerPool no_workers;
};
}  // namespace compat

// The state of one run, as release 0.1 had it. It converts to the parts that each class now takes.
struct Session : compat::SessionStorage, Context, stages::StageParts {
  Session(MemoryBudget& shared_budget, Messages& shared_messages, SymbolOptions options = {})
      : SessionStorage(shared_budget, std::move(options)),
        Context({shared_budget, shared_messages, no_workers}, own_recording, symbol_options),
        StageParts(static_cast<Context&>(*this)),
        budget(shared_budget),
        messages(shared_messages),
        input_epoch(recording.origin.epoch),
        self_(*this) {}

  Machine& machine_of(const Event& sample, CpuMode mode) { return tasks.machine_of(sample, mode); }
  Machine& guest_of(const formats::SampleId& id) { return tasks.guest_of(id); }
  Machine& machine_of_record(const Event& record) { return tasks.machine_of_record(record); }
  Thread& thread_of(const Event& sample) { return tasks.thread_of(sample); }
  CpuMode mode_of_address(const Event& sample, const AddressSpace& user_maps, u64 address) {
    return tasks.mode_of_address(sample, user_maps, address);
  }
  std::shared_ptr<Dso> dso_of(const Event& record, const formats::MmapRecord& map) {
    return dsos.of_map(map, machine_of_record(record).id());
  }
  std::string trace_text(const Event& sample);
  void end_round() {
    dsos.end_round();
    budget.settle();
  }
  void release_caches() {
    locations.clear();
    unwind_rules.clear();
    budget.make_room(budget.used(Owner::results) + budget.share(shares::kWritingResults));
  }

  operator Messages&() const { return messages; }
  operator Archive::Parts() const { return {self_.finder, budget, messages}; }
  operator FirstUses::Parts() const { return {recording, self_.tasks}; }
  operator FrameWriter::Parts() const { return {locations, budget}; }
  operator ProfileBuilder::Parts() const { return builder_parts(); }

  MemoryBudget& budget;
  Messages& messages;
  u64& input_epoch;

 private:
  Context& self_;
};

}  // namespace pipex::pipeline
