#pragma once
#include "pipeline/symbols/locations.h"
#include "pipeline/symbols/unwind_rules.h"

namespace pipex::pipeline {
// All the state of one run over one recording. It must outlive the chain whose stages share it.
// The members are in the order in which they depend on each other.
struct Session {
  Session(MemoryBudget& shared_budget, Messages& shared_messages, SymbolOptions options = {});

  // The machine on which a sample's addresses of this mode are.
  Machine& machine_of(const Event& sample, CpuMode mode) {
    return formats::is_guest(mode) ? guest_of(recording.sample_id(sample)) : machines.host();
  }
  Machine& guest_of(const formats::SampleId& id);
  // The machine that a record other than a sample is about.
  Machine& machine_of_record(const Event& record);
  Thread& thread_of(const Event& sample) {
    const auto& layout = recording.layout(sample);
    return machine_of(sample, sample.mode())
        .thread(layout.pid(sample.data), layout.tid(sample.data));
  }
  // Branch and data addresses come with no mode, so the maps must tell.
  CpuMode mode_of_address(const Event& sample, const AddressSpace& user_maps, u64 address);
  // The DSO of a map record.
  std::shared_ptr<Dso> dso_of(const Event& record, const formats::MmapRecord& map);
  // The fields of a tracepoint sample; empty for other samples.
  std::string trace_text(const Event& sample);

  void end_round();
  // Lets go of all that can be loaded again, to make room for writing results.
  void release_caches();

  MemoryBudget& budget;
  Messages& messages;
  SymbolOptions symbol_options;  // Not to be changed once the first sample is resolved.
  Recording recording;
  ScratchFile scratch;
  BinaryFinder finder;
  DsoCache dsos;
  DsoReader dso_reader;
  Machines machines;
  u64 input_epoch = 0;  // Advances whenever a live input gives more, so that files may have grown.
  Locations locations;
  UnwindRules unwind_rules;
};
}  // namespace pipex::pipeline
