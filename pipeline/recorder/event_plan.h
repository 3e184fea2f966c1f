#pragma once

#include <linux/perf_event.h>

#include "formats/perf/features.h"
#include "formats/perf/sample_layout.h"
#include "pipeline/core/messages.h"
#include "pipeline/recorder/other_wakers.h"
#include "pipeline/recorder/record_request.h"

namespace pipex::pipeline {

// The perf_event_attrs for a request, reduced to what this kernel allows this user. The recording's
// header lists only the requested events, each with its index plus one as its ID.
struct EventPlan {
  enum class Role : u8 {
    tracking,  // Tasks and maps.
    sampling,
    // An open event's stack dump size is fixed, so this copy with larger dumps is enabled instead.
    large_dumps,
    switches,
    // A recorded thread may be woken from outside the recorded tasks, so this event samples all
    // wake-ups system-wide, with kernel frames only.
    other_wakers,
  };
  // The threads that a part is opened for.
  enum class Scope : u8 {
    recorded_threads,
    // With -t, every thread of their processes, since any of them may load a library.
    whole_processes,
    machine,
  };
  struct Part {
    perf_event_attr attr;
    Role role;
    u16 event;  // The recording's event that its records belong to.
    Scope scope = Scope::recorded_threads;
  };

  // Throws std::runtime_error if an event cannot be recorded.
  EventPlan(const RecordRequest& request, Messages& messages);

  // The end of a record that the recorder makes itself.
  Buffer trailer(formats::SampleId id) const {
    id.id = 1;
    return layouts[0].encode_trailer(id);
  }

  std::vector<Part> parts;  // In the order in which they are enabled.
  std::vector<formats::EventDescription> events;
  std::vector<formats::SampleLayout> layouts;  // Of each event.
  Buffer tracing_data;                         // If an event is a tracepoint.
  std::optional<OtherWakers> other_wakers;

 private:
  void add_event(perf_event_attr attr, const std::string& name, const RecordRequest& request);
  void add_wake_ups(const perf_event_attr& common, const RecordRequest& request,
                    Messages& messages);
};

}  // namespace pipex::pipeline
