#pragma once

#include "pipeline/recording/recording.h"

namespace pipex::pipeline {

// The line of an event in `report --header`, without its "# ".
std::string event_header_line(const Recording& recording, std::size_t index);

// What `evlist` says of each event beside its name.
struct EventListOptions {
  bool shows_attr = false, shows_rate = false, shows_fields = false, joins_groups = false;
};
std::string describe_events(const Recording& recording, const EventListOptions& options);

}  // namespace pipex::pipeline
