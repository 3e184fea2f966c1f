#pragma once

#include "pipeline/processes/machine.h"
#include "pipeline/recording/recording.h"

namespace pipex::pipeline {

// Finds the machine and the thread that an event is about.
class TaskLookup {
 public:
  TaskLookup(const Recording& recording, Machines& machines)
      : recording_(recording), machines_(machines) {}

  Machine& host() { return machines_.host(); }
  bool has_guests() const { return machines_.has_guests() || recording_.has_guest_ids(); }
  // The machine on which a sample's addresses of this mode are.
  Machine& machine_of(const Event& sample, CpuMode mode) {
    return formats::is_guest(mode) ? guest_of(recording_.sample_id(sample)) : host();
  }
  Machine& guest_of(const formats::SampleId& id);
  // The machine that a record other than a sample is about.
  Machine& machine_of_record(const Event& record);
  Thread& thread_of(const Event& sample) {
    return machine_of(sample, sample.mode()).thread(sample.pid, sample.tid);
  }

 private:
  const Recording& recording_;
  Machines& machines_;
};

}  // namespace pipex::pipeline
