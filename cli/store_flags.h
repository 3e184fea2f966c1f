#pragma once

#include "cli/flags.h"
#include "pipeline/store/window_queue.h"
#include "pipeline/store/window_sums.h"

// What the command line says about ClickHouse.
namespace pipex::cli {

// Seconds since 1970, from a duration before now such as "1h", or a time such as
// "2026-03-01T12:00".
u64 parse_moment(const std::string& text);

void add_window_time_flags(Flags& flags, pipeline::WindowFilter& filter);
void add_queue_flags(Flags& flags, std::optional<pipeline::WindowQueue::Options>& queue);

// The filter, narrowed by --where and by the URL's query.
pipeline::WindowFilter filter_for(const pipeline::StoreUrl& url, pipeline::WindowFilter filter,
                                  const pipeline::Selection& selection);

}  // namespace pipex::cli
