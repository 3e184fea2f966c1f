#pragma once

#include <map>

#include "pipeline/recorder/event_plan.h"
#include "pipeline/recorder/proc_files.h"

// The records that start a recording, for what was there before it.
namespace pipex::pipeline {

using AddRecord = std::function<void(Bytes record)>;

// The pipe format's header, the attrs, and the features that describe this machine.
void add_stream_header(const EventPlan& plan, const AddRecord& add);
// The maps of the kernel and its modules, and with `with_bpf` one for the loaded BPF programs.
void add_kernel_maps(const EventPlan& plan, bool with_bpf, const AddRecord& add);
// The threads of a process, and the maps that hold code.
// With no `only_threads`, all are recorded.
void add_running_process(const EventPlan& plan, i32 pid,
                         const std::map<i32, TaskStatus>& only_threads, const AddRecord& add);

}  // namespace pipex::pipeline
